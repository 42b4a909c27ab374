"""The load lasts 100 s. One pod runs throughout, and a second from 20 s on."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.analysis import CPU, summary
from tests.support.records import gap, line, node, pod, target

RESOURCES = {"requests": {"cpu": "500m"}, "limits": {"cpu": "1", "memory": "2Gi"}}
HPA = {"minReplicas": 1, "maxReplicas": 4, "metrics": [CPU]}
PRICES = {"core_hour": 36, "gib_hour": 9, "currency": "EUR"}  # A pod costs 0.01 a second.


def subject(resources=RESOURCES, **more):
    containers = [{"name": "web", "resources": resources}]
    return line("subject", -4, namespace="fib", kind="Deployment", name="fib", hpa=HPA, containers=containers, **more)


def tail(at, pods, nodes=1):
    return line("tail", at, wanted=pods, pods=pods, nodes=nodes)


GROWN = [subject(), pod(-3, "old", ready=True, node="n1"), target(20, 2), pod(20, "new", ready=True, node="n1")]
BACK_AT_400 = [tail(100.5, 2), tail(400, 1)]


def priced(*lines, **prices):
    return summary(*lines, given={"prices": prices or PRICES})


def test_the_tail_counts_until_the_replicas_are_back():
    found = priced(*GROWN, *BACK_AT_400)
    cost = found["cost"]
    assert (found["pod_seconds"], cost["tail_s"], found["lower_bounds"]) == (180, 300, [])
    assert cost["core_hours"] == pytest.approx(780 * 0.5 / 3600, rel=1e-5)
    assert cost["gib_hours"] == pytest.approx(780 * 2 / 3600, rel=1e-5)  # The limit is the request.
    assert cost["money"] == 7.8
    assert cost["money_per_month"] == pytest.approx((3600 + 380) * 0.01 * 730)
    assert "comes every hour" in " ".join(cost["assumptions"])


@pytest.mark.parametrize(
    ("lines", "money", "advice"), [([], 1.8, "Set"), ([tail(100.5, 2), tail(160, 2)], 3, "Raise")], ids=["none", "cut"]
)
def test_a_tail_that_was_not_seen_to_end_gives_a_lower_bound(lines, money, advice):
    found = priced(*GROWN, *lines)
    assert (found["cost"]["money"], found["cost"]["tail_s"]) == (money, None)
    assert {"money", "money_per_month", "core_hours", "gib_hours"} <= {*found["lower_bounds"]}
    assert f"{advice} tail_timeout" in found["cost"]["assumptions"][-1]


def test_replicas_that_are_back_within_the_load_need_no_tail():
    found = priced(*GROWN, target(80, 1), pod(82, "new", node="n1", gone=True))
    assert (found["cost"]["money"], found["cost"]["tail_s"], found["lower_bounds"]) == (1.62, 0, [])


def test_the_next_load_cuts_the_tail_short():
    found = priced(*GROWN, *BACK_AT_400, **PRICES, load_every="200s")
    assert found["cost"]["money_per_month"] == pytest.approx(380 * 0.01 * 730 * 18)


def test_nodes_have_a_tail_of_their_own():
    found = priced(*GROWN, node(30, "n2"), tail(100.5, 2, 2), tail(400, 1, 2), tail(700, 1, 1), node_hour=3.6)
    assert found["cost"]["money"] == pytest.approx((700 + 670) * 0.001)
    unseen = priced(*GROWN, node(30, "n2"), tail(100.5, 2, 2), tail(400, 1, 2), node_hour=3.6)
    assert {*unseen["lower_bounds"]} == {"node_hours", "money", "money_per_month"}


def test_sidecars_count_and_a_pods_own_request_goes_first():
    sidecar = {"restartPolicy": "Always", "resources": {"requests": {"cpu": "250m"}}}
    init = {"initContainers": {"proxy": sidecar, "migrate": {"resources": {"requests": {"cpu": "4"}}}}}
    for template, cores in ((init, 0.75), (init | {"resources": {"requests": {"cpu": "2"}}}, 2)):
        found = summary(subject(pod_template=template), *GROWN[1:])
        assert found["cost"]["core_hours"] == pytest.approx(180 * cores / 3600)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [([subject({}), *GROWN[1:]], "request nothing that has a price"), ([*GROWN, *gap("pod", 30, 60)], "disconnected")],
)
def test_a_cost_that_is_not_known_is_not_zero(lines, reason):
    found = priced(*lines)
    assert (found["cost"]["money"], found["cost"]["core_hours"]) == (None, None)
    assert reason in found["reasons"]["money"]


@pytest.mark.parametrize(
    ("prices", "message"),
    [({"core_hour": 1, "node_hour": 1}, "twice"), ({"currency": "EUR"}, "above 0"), ({"cpu_hour": 1}, "core_hour")],
)
def test_bad_prices_are_refused(prices, message):
    with pytest.raises(InputError, match=message):
        priced(*GROWN, **prices)
