import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.address import origins
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.discovery import find_port, find_service
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.services import choose_service
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

PODS = [{"app": "checkout", "hash": "1"}]


def service(name, *ports, **spec):
    ports = [{"name": each, "port": 80 + index} for index, each in enumerate(ports or ["http"])]
    spec = {"type": "ClusterIP", "selector": {"app": "checkout"}, "ports": ports} | spec
    return {"kind": "Service", "metadata": {"name": name}, "spec": spec}


def found(*services, given=None):
    return find_service(list(services), PODS, ["checkout"], given)["metadata"]["name"]


def test_the_service_is_the_one_that_brings_traffic_to_the_pods():
    others = [
        service("cart", selector={"app": "cart"}),
        service("canary", selector={"app": "checkout", "hash": "2"}),
        service("manual", selector=None),
        service("checkout", clusterIP="None"),
        service("scrape", "http-metrics"),
    ]
    assert found(*others, service("front")) == "front"
    assert found(service("front"), service("checkout")) == "checkout"
    assert found(*others, given="cart") == "cart"


@pytest.mark.parametrize(
    ("services", "given", "message"),
    [
        ([service("a"), service("b", type="NodePort")], None, r"one of: a \(ClusterIP\), b \(NodePort\)"),
        ([service("a", clusterIP="None")], None, "No Service with a cluster IP"),
        ([service("a", clusterIP="None")], "a", "has no cluster IP"),
        ([service("front")], "frnot", "Did you mean front"),
    ],
)
def test_a_service_is_never_guessed(services, given, message):
    with pytest.raises(InputError, match=message):
        found(*services, given=given)


def test_the_port_is_the_one_for_http_traffic():
    assert find_port(service("s", "grpc", "http-metrics", "http-api"), None) == "http-api"
    assert find_port(service("s", "metrics", "app"), None) == "app"
    assert find_port(service("s", ports=[{"port": 8080}]), None) == "8080"
    assert find_port(service("s", "http", "metrics"), "81") == "metrics"
    with pytest.raises(InputError, match="Set hpa_bench_port"):
        find_port(service("s", "http", "https"), None)


def test_among_manifests_a_cluster_ip_comes_last():
    inside, outside = service("inside"), service("outside", type="NodePort")
    assert choose_service([inside, service("peers", clusterIP="None")], None, {}) is inside
    assert choose_service([inside, outside], None, {}) is outside
    assert choose_service([inside, outside], "inside", {}) is inside


def test_a_cluster_ip_is_tried_in_each_family():
    both = service("s", clusterIPs=["192.0.2.1", "2001:db8::1"])
    assert origins(both, [], None) == ["http://192.0.2.1:80", "http://[2001:db8::1]:80"]
