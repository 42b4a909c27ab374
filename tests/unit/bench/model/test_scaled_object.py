import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.hpa_change import HpaChange
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.scaled_object import changed, scales_to_zero
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

CPU = {"type": "cpu", "metricType": "Utilization", "metadata": {"value": "60"}}
ORDERS = {"type": "rabbitmq", "name": "orders", "metadata": {"host": "amqp://u:p@mq", "value": "20"}}
SPEC = {"scaleTargetRef": {"name": "w"}, "triggers": [CPU, ORDERS]}


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (SPEC, True),
        (SPEC | {"minReplicaCount": 2}, False),
        (SPEC | {"minReplicaCount": 2, "idleReplicaCount": 0}, True),
        (SPEC | {"triggers": [CPU]}, False),
    ],
)
def test_which_scale_to_zero(spec, expected):
    assert scales_to_zero(spec) is expected


def test_a_change_goes_to_kedas_own_fields():
    window = {"scaleDown": {"stabilizationWindowSeconds": 0}}
    found = changed(SPEC, HpaChange(70, {"orders.value": 5}, 1, 9, window))
    assert [each["metadata"]["value"] for each in found["triggers"]] == ["70", "5"]
    assert (found["minReplicaCount"], found["maxReplicaCount"]) == (1, 9)
    assert found["advanced"] == {"horizontalPodAutoscalerConfig": {"behavior": window}}
    assert ORDERS["metadata"]["value"] == "20"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (HpaChange(metric_targets={"value": 5}), "triggers set: cpu.value, orders.value"),
        (HpaChange(metric_targets={"host": 5}), "exactly one of the numbers"),
        (HpaChange(metric_targets={"orders.value": "many"}), "must be a number"),
        (HpaChange(min_replicas=3, max_replicas=3), "nothing to scale"),
        (HpaChange(min_replicas=20, max_replicas=10), "20 replicas, which is above its maximum of 10"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        changed(SPEC, change)


def test_under_a_formula_only_its_own_target_is_swept():
    spec = SPEC | {"advanced": {"scalingModifiers": {"formula": "orders * 2", "target": "10"}}}
    assert changed(spec, HpaChange(metric_targets={"target": 4}))["advanced"]["scalingModifiers"]["target"] == "4"
    with pytest.raises(InputError, match=r"set: cpu\.value, scalingModifiers\.target"):
        changed(spec, HpaChange(metric_targets={"orders.value": 5}))


def test_a_cpu_trigger_may_have_its_type_in_the_metadata():
    old = {"type": "cpu", "metadata": {"type": "Utilization", "value": "60"}}
    assert changed(SPEC | {"triggers": [old]}, HpaChange(70))["triggers"][0]["metadata"]["value"] == "70"


def test_a_minimum_of_zero_turns_scaling_to_zero_on():
    assert scales_to_zero(changed(SPEC | {"minReplicaCount": 2}, HpaChange(min_replicas=0)))
