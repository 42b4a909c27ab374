import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.manifests import Workload, describe
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.modules import hpa_workload

from tests.support.modules import call

APP = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec: {template: {spec: {containers: [{name: web, resources: {requests: {cpu: 10m}}}]}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 3, scaleTargetRef: {kind: Deployment, name: web}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, ports: [{port: 80}]}
"""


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


def test_of_a_charts_services_and_ports_those_for_the_targets_traffic_are_chosen():
    deployment, hpa, _ = app("web")
    deployment["spec"]["template"]["metadata"] = {"labels": {"app": "web"}}
    ports = [{"name": "metrics", "port": 9090}, {"name": "http", "port": 80}]
    services = [obj("Service", name, selector={"app": name}, ports=ports) for name in ("redis", "web")]
    assert described([deployment, hpa, *services]) == Workload("fib", "web-hpa", "web", "http")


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
        ([*app("web"), obj("ConfigMap", "c", "other"), obj("Namespace", "shop")], {}, "several: other, shop"),
        (app("web"), {"namespace": "default"}, "cannot be default"),
    ],
)
def test_what_cannot_be_measured_is_refused(objects, given, message):
    with pytest.raises(InputError, match=message):
        described(objects, **given)


@pytest.mark.parametrize(
    ("right", "typed", "message"),
    [
        ("apiVersion", "apiversion", "key apiversion. Did you mean apiVersion?"),
        ("metadata", "metdata", "key metdata. Did you mean metadata?"),
        ("scaleTargetRef", "scaleTarget", "key scaleTarget. Did you mean scaleTargetRef?"),
        ("requests", "request", "key request. Did you mean requests?"),
        ("type", "Type", "key Type. Did you mean type?"),
        ("ports", "port", "key port. Did you mean ports?"),
        ("Deployment, name: web", "Deployment, name: wbe", "They hold Deployment/web."),
        ("labels: {app: web}", "labels: [app]", "must be a dictionary"),
    ],
)
def test_a_slip_in_a_manifest_is_named(right, typed, message):
    assert message in call(hpa_workload.MODULE, state="checked", definition=APP.replace(right, typed))["msg"]


def test_the_timeout_takes_a_unit():
    assert "failed" not in call(hpa_workload.MODULE, state="checked", definition=APP, timeout="10m")
    assert "timeout must be" in call(hpa_workload.MODULE, state="checked", definition=APP, timeout="soon")["msg"]


def test_a_paused_scale_target_is_refused():
    paused = APP.replace("spec: {template", "spec: {paused: true, template")
    assert "Deployment web is paused" in call(hpa_workload.MODULE, state="checked", definition=paused)["msg"]


def under_keda(annotations=None, **spec):
    """As KEDA's own examples are written: with no kind in the reference, and texts for a trigger's numbers."""
    deployment, _, service = app("web")
    triggers = [{"type": "kafka", "metadata": {"lagThreshold": "50"}, "authenticationRef": {"name": "auth"}}]
    autoscaler = obj("ScaledObject", "lag", scaleTargetRef={"name": "web"}, triggers=triggers, **spec)
    autoscaler["metadata"]["annotations"] = annotations
    return [deployment, service, autoscaler, obj("TriggerAuthentication", "auth")]


def test_a_scaled_object_is_found_also_if_it_only_keeps_its_pods():
    assert described(under_keda({"autoscaling.keda.sh/paused-scale-in": "true"})).hpa == "lag"


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        (under_keda({"autoscaling.keda.sh/paused-scale-out": "true"}), "paused by the annotation"),
        (under_keda(minReplicaCount="0"), "minReplicaCount '0'. It must be a whole number"),
        (under_keda(minReplicaCount=3, idleReplicaCount=1), "idleReplicaCount above 0"),
        ([*under_keda(), obj("Deployment", "keda-operator")], "Install KEDA beforehand"),
    ],
)
def test_a_scaled_object_that_cannot_be_measured_is_refused(objects, message):
    with pytest.raises(InputError, match=message):
        described(objects)


def test_a_scaled_object_beside_the_only_hpa_is_measured_only_if_its_target_is_named():
    objects = [*app("api")[:2], *under_keda()]
    assert (described(objects).hpa, described(objects, scale_target="web").hpa) == ("api-hpa", "lag")
