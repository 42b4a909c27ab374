from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.undo import undo


def metric(name, percent):
    return {"type": "Resource", "resource": {"name": name, "target": {"averageUtilization": percent}}}


ORIGINAL = {"minReplicas": 1, "maxReplicas": 8, "metrics": [metric("cpu", 70), metric("memory", 80)]}
APPLIED = ORIGINAL | {
    "maxReplicas": 20,
    "metrics": [metric("cpu", 50), metric("memory", 80)],
    "behavior": {"scaleDown": {"stabilizationWindowSeconds": 0, "selectPolicy": "Max"}},
}


def test_without_an_edit_all_goes_back():
    assert undo(ORIGINAL, APPLIED, APPLIED) == (ORIGINAL, [])
    assert undo(ORIGINAL, APPLIED, ORIGINAL) == (ORIGINAL, [])


def test_an_edit_of_another_field_or_metric_stays_and_ours_goes():
    edited = APPLIED | {"minReplicas": 3, "metrics": [metric("memory", 60), metric("cpu", 50)]}
    expected = ORIGINAL | {"minReplicas": 3, "metrics": [metric("memory", 60), metric("cpu", 70)]}
    assert undo(ORIGINAL, APPLIED, edited) == (expected, [])


def test_a_metric_that_someone_removed_stays_removed():
    spec, kept = undo(ORIGINAL, APPLIED, APPLIED | {"metrics": [metric("memory", 80)]})
    assert (spec["metrics"], kept) == ([metric("memory", 80)], ["metric.cpu"])


def test_an_edit_of_our_field_stays_and_is_named():
    edited = APPLIED | {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 90, "selectPolicy": "Max"}}}
    spec, kept = undo(ORIGINAL, APPLIED, edited | {"maxReplicas": 30})
    assert spec == ORIGINAL | {"maxReplicas": 30, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 90}}}
    assert kept == ["spec.maxReplicas", "spec.behavior.scaleDown.stabilizationWindowSeconds"]


def test_our_maximum_stays_if_their_minimum_needs_it():
    spec, kept = undo(ORIGINAL, APPLIED, APPLIED | {"minReplicas": 12})
    assert (spec, kept) == (ORIGINAL | {"minReplicas": 12, "maxReplicas": 20}, ["spec.maxReplicas"])
