import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import hpa_spec


@pytest.mark.parametrize(
    ("kind", "target_type", "ratio"),
    [("Object", "Value", 2), ("Object", "AverageValue", 5), ("External", "Value", 5), ("External", "AverageValue", 5)],
)
def test_of_two_targets_only_an_objects_type_chooses(kind, target_type, ratio):
    target = {"type": target_type, "value": 100, "averageValue": 10}
    spec = {"metrics": [{"type": kind, kind.lower(): {"metric": {"name": "backlog"}, "target": target}}]}
    status = {"type": kind, kind.lower(): {"current": {"value": 200, "averageValue": 50}}}
    assert list(hpa_spec.ratios(spec, [status])) == [ratio]
