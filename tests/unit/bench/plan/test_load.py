import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import plan


def resolved(provider="existing", **given):
    place = {"location": "us-central1-a"} if provider in ("gke", "autopilot") else {}
    return plan(provider=provider, **place, **given)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, {"load_from": "controller", "load_workers": 1, "load_pool": 0}),
        ({"provider": "gke", "load_workers": 4}, {"load_from": "pods", "load_pool": 4}),
        ({"provider": "autopilot"}, {"load_node_selectors": {"scalebench.io/load": "true"}}),
        ({"provider": "gke", "load_node_selectors": {"mine": True}}, {"load_from": "pods", "load_pool": 0}),
        ({"provider": "gke", "load_hosts": ["west", " clients"]}, {"load_hosts": ["west", "east"], "load_pool": 0}),
        ({"provider": "local", "load_from": "pods", "local_route_out": True}, {"local_nodes": 2}),
    ],
)
def test_defaults(given, expected):
    assert expected.items() <= resolved(**given).items()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"load_from": "hosts"}, "load_hosts must name at least one host"),
        ({"load_hosts": ["client"]}, "Did you mean clients"),
        ({"load_hosts": ["empty"]}, "has no hosts"),
        ({"load_hosts": ["clients"], "load_workers": 51}, "at most 100 workers"),
        ({"load_hosts": ["east"], "load_from": "pods"}, "only with hpa_bench_load_from=hosts"),
        ({"load_image": "locust"}, "only with hpa_bench_load_from=pods"),
        ({"load_workers": 0}, "from 1 to 100"),
        ({"load_from": "pods", "load_node_selectors": {"a b": "c"}}, "not a valid label"),
        ({"provider": "local", "load_from": "pods"}, "needs Locust's image"),
        ({"provider": "local", "load_from": "pods", "local_nodes": 1}, "2 or more"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        resolved(**given)
