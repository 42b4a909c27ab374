import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.hpa_change import (
    HpaChange,
    changed_hpa,
    changed_spec,
)
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError


def resource(name, **target):
    return {"type": "Resource", "resource": {"name": name, "target": target}}


def of_container(container, percent):
    details = {"name": "cpu", "container": container, "target": {"averageUtilization": percent}}
    return {"type": "ContainerResource", "containerResource": details}


def of_pods(value):
    return {"type": "Pods", "pods": {"metric": {"name": "rps"}, "target": {"averageValue": value}}}


def metrics_after(metrics, **change):
    return changed_spec({"maxReplicas": 5, "metrics": metrics}, HpaChange(**change))["metrics"]


def test_only_the_named_targets_change_and_the_given_spec_does_not():
    metrics = [resource("memory", averageUtilization=80), resource("cpu", averageUtilization=70), of_pods("10")]
    assert metrics_after(metrics, target_cpu=50) == [metrics[0], resource("cpu", averageUtilization=50), metrics[2]]
    changed = metrics_after(metrics, metric_targets={"memory": "60%", "rps": 0.5})
    assert changed == [
        resource("memory", averageUtilization=60),
        resource("cpu", averageUtilization=70),
        of_pods("0.5"),
    ]


def test_the_cpu_target_may_be_a_containers_or_the_default_one():
    assert metrics_after([of_container("app", 70)], target_cpu=40) == [of_container("app", 40)]
    assert metrics_after(None, target_cpu=40) == [resource("cpu", type="Utilization", averageUtilization=40)]


def test_behavior_is_replaced_key_by_key():
    spec = {"maxReplicas": 5, "behavior": {"scaleDown": {"selectPolicy": "Min", "stabilizationWindowSeconds": 300}}}
    change = HpaChange(behavior={"scaleDown": {"stabilizationWindowSeconds": 0}, "scaleUp": {"selectPolicy": "Min"}})
    assert changed_spec(spec, change)["behavior"] == {
        "scaleDown": {"selectPolicy": "Min", "stabilizationWindowSeconds": 0},
        "scaleUp": {"selectPolicy": "Min"},
    }


def test_an_hpa_of_the_first_version_keeps_its_target():
    hpa = {"apiVersion": "autoscaling/v1", "spec": {"maxReplicas": 5, "targetCPUUtilizationPercentage": 65}}
    assert changed_hpa(hpa, HpaChange(min_replicas=2)) == {
        "apiVersion": "autoscaling/v2",
        "spec": {
            "minReplicas": 2,
            "maxReplicas": 5,
            "metrics": [resource("cpu", type="Utilization", averageUtilization=65)],
        },
    }


@pytest.mark.parametrize(
    ("metrics", "change", "message"),
    [
        (None, {"min_replicas": 0}, "Only a KEDA ScaledObject scales to zero"),
        (None, {"min_replicas": 5}, "minReplicas 5 and maxReplicas 5"),
        ([of_pods("10")], {"target_cpu": 50}, "has 0. Use hpa_bench_metric_targets, with one of its metrics: rps"),
        ([resource("cpu", averageValue="1")], {"target_cpu": 50}, "has 0"),
        ([of_container("a", 1), of_container("b", 1)], {"target_cpu": 50}, "a/cpu, b/cpu"),
        ([of_pods("10")], {"metric_targets": {"qps": 1}}, "names qps"),
        ([of_pods("10")], {"metric_targets": {"rps": "50%"}}, "such as 100 or 500m"),
        (None, {"metric_targets": {"cpu": "500m"}}, "cpu in hpa_bench_metric_targets"),
        (None, {"metric_targets": {"cpu": 5}, "target_cpu": 6}, "both set cpu"),
    ],
)
def test_a_change_that_does_not_fit_is_refused(metrics, change, message):
    with pytest.raises(InputError, match=message):
        metrics_after(metrics, **change)
