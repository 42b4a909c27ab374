from xml.etree import ElementTree

import pytest

from tests.support.comparisons import outcomes
from tests.support.records import line
from tests.support.series import cycle, keep, series


def test_a_threshold_fails_the_task_and_junit_says_why(tmp_path, compare):
    run = keep(tmp_path / "s/1", cycle(10))
    limits = [{"figure": "first_served_s", "max": 15}, {"figure": "decision_s", "max": 9.999}]
    result = compare(run, thresholds=[*limits, {"figure": "peak_replicas", "min": 3}])
    assert result["failed"]
    assert "decision_s of stage 2 is 10 s, and may be at most 9.999 s." in result["msg"]
    root = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert (root.get("tests"), root.get("failures"), root[0].get("name")) == ("4", "2", "hpa_compare")
    assert [case.get("name") for case in root.iterfind(".//testcase[failure]")] == [
        "decision_s of stage 2 at most 9.999 s",
        "peak_replicas at least 3",
    ]
    assert "failed" not in compare(run, thresholds=limits[:1])
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "0"


@pytest.mark.parametrize(
    ("decisions", "threshold", "outcome"),
    [
        ([None], {"max": 99}, "failed"),
        ([10, 10, None], {"max": 99}, "failed"),
        ([10, 20, None], {"max": 20, "allow_null": True}, "passed"),
        ([10, 20, None], {"max": 19, "allow_null": True}, "failed"),
        ([10, 20, None], {"min": 11, "allow_null": True}, "failed"),
        ([10, None, None], {"max": 99, "allow_null": True}, "skipped"),
        ([10], {"max": 99, "stage": 1}, "failed"),
        ([10], {"max": 99, "figure": "requests_lost"}, "failed"),
        ([10], {"max": 0, "figure": "recovered_s"}, "passed"),  # It never left the objective.
    ],
)
def test_a_null_never_passes_silently(tmp_path, compare, decisions, threshold, outcome):
    result = compare(series(tmp_path / "s", decisions), thresholds=[{"figure": "decision_s"} | threshold])
    assert (outcomes(result), "failed" in result) == ([outcome], outcome == "failed")


def test_a_run_that_never_recovered_fails_and_a_disruption_has_its_own_figures(tmp_path, compare):
    drain = [
        line("stage", 80, number=4, rate=1),
        line("disruption", 80.1, stage=4, action="drain", node="n1", pods=[]),
        line("disruption_end", 81, stage=4, error=None),
    ]
    run = keep(tmp_path / "s/1", cycle(10, *drain, slow=[*range(12, 60), 82, 83]))
    result = compare(
        run, thresholds=[{"figure": name, "max": 99} for name in ("recovered_s", "disruption_recovered_s")]
    )
    assert (outcomes(result), result["comparison"]["checks"][-1]["value"]) == (["failed", "passed"], 3.9)
    assert "came back within the objective at 84 s, after the next stage began" in result["msg"]


@pytest.mark.parametrize(
    ("limit", "outcome"),
    [
        ({"max_increase": 2}, "passed"),
        ({"max_increase": 1.9}, "failed"),
        ({"max_increase_percent": 20}, "passed"),
        ({"max_increase_percent": 19}, "failed"),
        ({"max_increase": 2, "max_increase_percent": 1}, "passed"),
    ],
)
def test_a_baseline_sets_the_limit_and_its_nulls_do_not_widen_it(tmp_path, compare, limit, outcome):
    baseline = series(tmp_path / "results/old", [9, 11, None])
    series(tmp_path / "results/new", [12])
    result = compare(tmp_path / "results", baseline=baseline, thresholds=[{"figure": "decision_s"} | limit])
    assert outcomes(result) == [outcome]
    assert [(group["baseline"], len(group["runs"])) for group in result["comparison"]["groups"]] == [
        (True, 3),
        (False, 1),
    ]
