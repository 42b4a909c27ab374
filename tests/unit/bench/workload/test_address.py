import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.address import origins


def service_of(**spec):
    return {"kind": "Service", "metadata": {"name": "s"}, "spec": spec}


@pytest.mark.parametrize(
    ("ingress", "port", "expected"),
    [
        ([], 80, []),
        ([{"ip": "192.0.2.9", "hostname": "lb.example"}], 80, ["http://192.0.2.9:80"]),
        ([{"hostname": "lb.example"}], 443, ["https://lb.example:443"]),
        ([{"ip": "2001:db8::1"}], 80, ["http://[2001:db8::1]:80"]),
    ],
)
def test_a_load_balancers_address(ingress, port, expected):
    service = service_of(type="LoadBalancer", ports=[{"port": port}])
    assert origins(service | {"status": {"loadBalancer": {"ingress": ingress}}}, [], None) == expected


def test_a_node_port_is_tried_on_ready_nodes_outside_first():
    def node(ready, **addresses):
        listed = [{"type": kind, "address": address} for kind, address in addresses.items()]
        return {"status": {"conditions": [{"type": "Ready", "status": ready}], "addresses": listed}}

    nodes = [node("False", ExternalIP="down"), node("True", InternalIP="in", ExternalIP="out", Hostname="h")]
    service = service_of(type="NodePort", ports=[{"port": 80, "nodePort": 30080}])
    assert origins(service, nodes, None) == ["http://out:30080", "http://in:30080"]
