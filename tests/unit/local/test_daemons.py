from ipaddress import IPv4Network

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local.daemons.balancer import assignments
from ansible_collections.scalebench.kube.plugins.module_utils._local.daemons.metrics import render
from ansible_collections.scalebench.kube.plugins.module_utils._local.daemons.readings import (
    History,
    Reading,
    Usage,
    parse,
)

APP, SIDECAR = ("shop", "web", "app"), ("shop", "web", "sidecar")
PAGE = """\
# TYPE container_cpu_usage_seconds_total counter
container_cpu_usage_seconds_total{container="app",namespace="shop",pod="web"} 1.5 1700000020500
container_cpu_usage_seconds_total{container="app",namespace="shop",pod="new"} 0.1 1700000020500
container_cpu_usage_seconds_total{container="late",namespace="shop",pod="new"} 0 1700000020500
container_memory_working_set_bytes{container="app",namespace="shop",pod="web"} 1.048576e+07 1700000020500
container_memory_working_set_bytes{container="app",namespace="shop",pod="new"} 4096 1700000020500
container_start_time_seconds{container="app",namespace="shop",pod="web"} 1.7e+09
node_cpu_usage_seconds_total 99 1700000021000
node_memory_working_set_bytes 2048 1700000021000
pod_cpu_usage_seconds_total{namespace="shop",pod="web"} 7 1700000020500
"""


def test_a_kubelets_page_is_read_with_its_own_timestamps_and_without_half_measured_pods():
    assert parse(PAGE, "node-1") == {
        APP: Reading(1700000020.5, 1.5, 10485760, started=1700000000),
        ("", "node-1", ""): Reading(1700000021, 99, 2048),
    }


@pytest.mark.parametrize(
    ("readings", "window_and_cores"),
    [
        pytest.param([(100, 5, 0)], None, id="one reading of an old container"),
        pytest.param([(105, 2, 100)], None, id="one reading too soon after the start"),
        pytest.param([(112, 6, 100)], (12, 0.5), id="the start counts as a reading"),
        pytest.param([(100, 5, 0), (120, 10, 0)], (20, 0.25), id="two readings"),
        pytest.param([(100, 5, 0), (120, 10, 0), (120, 10, 0)], (20, 0.25), id="the kubelet repeats itself"),
        pytest.param([(100, 5, 0), (100, 5, 0)], None, id="the same reading twice"),
        pytest.param([(100, 1, 0), (120, 2, 115)], None, id="restarted in between"),
        pytest.param([(100, 5, 0), (120, 4, 0)], None, id="the counter fell"),
    ],
)
def test_rates(readings, window_and_cores):
    history = History(resolution=15)
    for at, cpu_seconds, started in readings:
        history.store({APP: Reading(at, cpu_seconds, 1, started)})
    usage = history.usage().get(APP[:2], {}).get("app")
    assert (usage and (usage.window, usage.cores)) == window_and_cores


def test_a_pod_shows_only_while_all_its_containers_have_a_rate():
    history = History(resolution=15)
    history.store({APP: Reading(100, 1, 1)})
    history.store({APP: Reading(115, 2, 1), SIDECAR: Reading(115, 1, 1)})
    assert history.usage() == {}
    history.store({APP: Reading(130, 3, 1), SIDECAR: Reading(130, 2, 1)})
    assert history.usage()[APP[:2]].keys() == {"app", "sidecar"}
    history.store({})
    assert history.usage() == {}


def test_a_pod_carries_the_time_of_its_earliest_container():
    containers = {"late": Usage(90, 10, 1, 1024), "early": Usage(60, 12.5, 0.25, 4096)}
    pod = render("pods", {"name": "web", "namespace": "shop"}, containers)
    assert (pod["timestamp"], pod["window"]) == ("1970-01-01T00:01:00Z", "12.500s")
    assert pod["containers"][1] == {"name": "early", "usage": {"cpu": "250000000n", "memory": "4Ki"}}


def service(name, has=None, **spec):
    status = {"loadBalancer": {"ingress": [{"ip": has}]} if has else {}}
    return {"metadata": {"name": name}, "spec": {"type": "LoadBalancer"} | spec, "status": status}


def test_addresses_go_to_wishes_first_and_never_twice():
    services = [
        service("plain"),
        service("settled", has="10.0.0.1"),
        service("wishes", loadBalancerIP="10.0.0.2"),
        service("wishes-for-a-taken-one", loadBalancerIP="10.0.0.1"),
        service("of-another-controller", loadBalancerClass="other"),
        service("inside", type="ClusterIP"),
    ]
    given = {each["metadata"]["name"]: address for each, address in assignments(services, IPv4Network("10.0.0.0/29"))}
    assert given == {"wishes": "10.0.0.2", "plain": "10.0.0.3"}


def test_a_service_stays_pending_when_the_pool_is_used_up():
    assert len(list(assignments([service(name) for name in "abc"], IPv4Network("10.0.0.0/30")))) == 2
