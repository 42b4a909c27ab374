import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.steady_state import autoscaler_lack, pods_lack
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.address import origins
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.manifests import Workload, describe
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError


def obj(kind, name, namespace=None, **spec):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec}


def app(name, resources=None):
    container = {"name": "c", "resources": {"limits": {"cpu": 1}} if resources is None else resources}
    return [
        obj("Deployment", name, template={"spec": {"containers": [container]}}),
        obj("HorizontalPodAutoscaler", f"{name}-hpa", scaleTargetRef={"kind": "Deployment", "name": name}),
        obj("Service", name, type="NodePort", ports=[{"name": "http", "port": 80}]),
    ]


def described(objects, **given):
    return describe(
        objects, **dict.fromkeys(("namespace", "scale_target", "service", "port")) | {"needs_service": True} | given
    )


def test_the_only_candidates_need_no_naming():
    assert described([*app("web"), obj("Namespace", "shop")]) == Workload("shop", "web-hpa", "web", None)


@pytest.mark.parametrize("target", ["Deployment/api", "deploy/api", "api"])
def test_one_of_several_is_chosen_by_name(target):
    assert described(app("web") + app("api"), scale_target=target, service="api").hpa == "api-hpa"


@pytest.mark.parametrize(
    ("objects", "given", "message"),
    [
        (app("web")[::2], {}, "no HorizontalPodAutoscaler"),
        (app("web")[1:], {}, "not among the manifests"),
        (app("web")[:2], {}, "set hpa_bench_url"),
        (app("web", resources={}), {}, "requests no cpu"),
        (app("web") + app("api"), {}, "Deployment/web, Deployment/api"),
        (app("web"), {"port": "81"}, "ports of Service web: 80"),
        ([*app("web"), obj("ConfigMap", "c", "other")], {"namespace": "shop"}, "several: other, shop"),
        (app("web"), {"namespace": "default"}, "cannot be default"),
    ],
)
def test_what_cannot_be_measured_is_refused(objects, given, message):
    with pytest.raises(InputError, match=message):
        described(objects, **given)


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
    service = obj("Service", "s", type="LoadBalancer", ports=[{"port": port}])
    assert origins(service | {"status": {"loadBalancer": {"ingress": ingress}}}, [], None) == expected


def test_a_node_port_is_tried_on_ready_nodes_outside_first():
    def node(ready, **addresses):
        listed = [{"type": kind, "address": address} for kind, address in addresses.items()]
        return {"status": {"conditions": [{"type": "Ready", "status": ready}], "addresses": listed}}

    nodes = [node("False", ExternalIP="down"), node("True", InternalIP="in", ExternalIP="out", Hostname="h")]
    service = obj("Service", "s", type="NodePort", ports=[{"port": 80, "nodePort": 30080}])
    assert origins(service, nodes, None) == ["http://out:30080", "http://in:30080"]


def pod(ready=True, **status):
    return {"metadata": {"name": "p"}, "status": {"conditions": [{"type": "Ready", "status": str(ready)}], **status}}


def hpa(active=True, desired=1):
    conditions = [
        {"type": "ScalingActive", "status": str(active), "reason": "FailedGetResourceMetric", "message": "503"}
    ]
    return {
        "spec": {"minReplicas": 1},
        "status": {"conditions": conditions, "currentMetrics": [{}], "desiredReplicas": desired},
    }


def test_the_baseline():
    one = {"spec": {"replicas": 1}}
    assert pods_lack(one, hpa(), [pod()]) is None
    assert autoscaler_lack(one, hpa(), [pod(), pod(False, phase="Failed")]) is None
    assert "FailedGetResourceMetric: 503" in autoscaler_lack(one, hpa(active=False), [pod()]).text
    assert "2 pods" in autoscaler_lack(one, hpa(), [pod(), pod(False)]).text
    assert "3 recommended" in autoscaler_lack(one, hpa(desired=3), [pod()]).text
    stuck = pods_lack(one, hpa(), [pod(False, containerStatuses=[{"state": {"waiting": {"reason": "ErrImagePull"}}}])])
    assert (stuck.text, stuck.hopeless_after) == ("pod p: ErrImagePull", 60)
