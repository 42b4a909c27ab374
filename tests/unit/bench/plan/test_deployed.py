import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity, manifests
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.providers.base import Cluster
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import Play, plan

DEPLOYED = {"provider": "existing", "deployed": "shop/checkout"}


def test_nothing_of_the_built_in_workload_applies():
    found = plan(**DEPLOYED, service="front", port="http")
    assert [found[name] for name in ("path", "target_cpu", "min_replicas", "behavior")] == ["/", None, None, None]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"provider": None}, "needs hpa_bench_provider=existing"),
        ({"deployed": "checkout"}, "NAMESPACE/NAME"),
        ({"deployed": "shop/hpa/checkout"}, "NAMESPACE/NAME"),
        ({"manifests": ["app.yml"]}, "hpa_bench_manifests is for a workload that the run deploys"),
        ({"namespace": "shop"}, "hpa_bench_namespace is for"),
        ({"sweep": {"cpu_request": ["1", "2"]}}, "hpa_bench_cpu_request is for"),
        ({"sweep": {"target_cpu": [50, 70]}}, "set hpa_bench_allow_hpa_changes=true"),
        ({"max_replicas": 4, "allow_hpa_changes": "no"}, "hpa_bench_max_replicas would change the HPA shop/checkout"),
    ],
)
def test_what_does_not_go_with_it_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        plan(**DEPLOYED | given)


def test_a_teardown_needs_no_opt_in():
    assert len(make_plan(Play(**DEPLOYED, sweep={"target_cpu": [50, 70]}), teardown=True).variants) == 2


def test_the_identity_has_the_service_and_its_pods_and_neither_guard_nor_opt_in():
    def identity_of(**given):
        return identity.of_deployed(make_plan(Play(**DEPLOYED | given)).variants[0])

    assert identity_of() == identity_of(allow_hpa_changes=True, guard_error_rate="5%", guard_window=3)
    assert identity_of() != identity_of(deployed="staging/checkout")
    assert "pod_template" not in identity_of()["ignored"]


def test_a_sweep_of_the_hpa_reaches_own_manifests_without_an_opt_in():
    play = Play(manifests=["app.yml"], max_replicas=4, sweep={"target_cpu": "50%, 70%"})
    changes = [manifests.render(each, Cluster(), play).hpa_change for each in make_plan(play).variants]
    assert changes == [{"target_cpu": 50, "max_replicas": 4}, {"target_cpu": 70, "max_replicas": 4}]
