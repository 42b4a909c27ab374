import itertools
import json
import math
from xml.etree import ElementTree

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.compare import statistics
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import figures
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.comparison import check_in_advance
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.modules.hpa_compare import MODULE
from hypothesis import given
from hypothesis import strategies as st

from tests.support.modules import call
from tests.support.playbook import ROOT
from tests.support.records import line
from tests.support.series import cycle, keep, series


@pytest.fixture
def compare(tmp_path):
    return lambda *runs, **more: call(MODULE, runs=list(map(str, runs)), dest=str(tmp_path / "out"), **more)


def cells(result, name="decision_s", stage=2):
    return next(f["groups"] for f in result["comparison"]["figures"] if (f["figure"], f["stage"]) == (name, stage))


def outcomes(result):
    return [check["outcome"] for check in result["comparison"]["checks"] if check["figure"]]


@pytest.mark.parametrize(
    ("runs", "interval"),
    [(1, (None, None, None)), (3, (1, 3, 0.75)), (5, (1, 5, 0.9375)), (6, (1, 6, 0.95)), (10, (2, 9, 0.95))],
)
def test_the_interval_is_the_binomial_one_and_claims_no_more_confidence_than_it_has(runs, interval):
    found = statistics.estimate(range(runs, 0, -1), 0.95)
    assert (found.median, (found.low, found.high, found.confidence)) == ((runs + 1) / 2, interval)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([1], [99], "too_few_runs"),
        ([1, 2, 3], [91, 92, 93], "too_few_runs"),
        ([1, 2, 3, 4], [5, 6, 7, 8], "higher"),
        ([8, 8, 8, 8], [4, 4, 4, 4], "lower"),
        ([1, 2, 3, 5], [4, 6, 7, 8], "within_noise"),
        ([3] * 5, [3] * 5, "within_noise"),
        ([1, 2, 3, 4], [None, None, None, 1], "no_figure"),
        ([5, 6, 7, 8, 9], [1, 2, 3, 4, None, None], "within_noise"),
        ([4, 6, 7, 8, None, None, None], [1, 2, 3, 5], "within_noise"),
    ],
)
def test_a_difference_is_real_only_beyond_the_noise(before, after, verdict):
    assert statistics.difference(before, after, 0.95).verdict == verdict


def test_runs_of_one_kind_are_called_different_no_more_often_than_the_confidence_allows():
    splits = [(set(each), set(range(10)) - set(each)) for each in itertools.combinations(range(10), 5)]
    alarms = [statistics.difference([*a], [*b], 0.95).verdict != "within_noise" for a, b in splits]
    assert sum(alarms) == 8 <= 0.05 * len(alarms)


@given(st.lists(st.integers(0, 100), min_size=1), st.integers(0, 99))
def test_a_null_never_lowers_a_median(values, index):
    index %= len(values)
    with_null = statistics.median([*values[:index], None, *values[index + 1 :]])
    assert (math.inf if with_null is None else with_null) >= statistics.median(values)


def test_a_sweep_is_grouped_by_its_settings_and_an_invalid_run_is_left_out(tmp_path, compare):
    for cpu, decisions in ((50, [10, 11, 12, 13]), (70, [20, 21, 22, 27]), (90, [9, 12, 14, None])):
        series(tmp_path / "s", decisions, target_cpu=cpu, variant={"target_cpu": cpu})
    keep(tmp_path / "s/killed", [each for each in cycle(1, target_cpu=50.0) if each["type"] != "end"])
    (tmp_path / "s/empty").mkdir()
    (tmp_path / "s/empty/record.ndjson").touch()
    result = compare(tmp_path / "s", tmp_path / "s/50-1")
    made = result["comparison"]
    assert "failed" not in result
    assert [(g["label"], len(g["runs"])) for g in made["groups"]] == [(f"target_cpu={n}", 4) for n in (50, 70, 90)]
    assert made["settings"] == {"target_cpu": {"A": 50, "B": 70, "C": 90}}
    assert [run["run_dir"].rpartition("/")[2] for run in made["left_out"]] == ["empty", "killed"]
    a, b, c = cells(result).values()
    assert (a["median"], a["low"], a["high"], a["confidence"], a["difference"]) == (11.5, 10, 13, 0.875, None)
    assert (b["difference"]["verdict"], b["difference"]["change"]) == ("higher", 10)
    assert (c["median"], c["high"], c["nulls"], c["difference"]["verdict"]) == (13, None, 1, "too_few_runs")
    assert "did not scale up" in c["reasons"][0]
    table = "\n".join(result["table"])
    assert "21.5 s [20 to 27] +87% (higher)" in table
    assert "Left out s-killed: The run was stopped before its end." in table
    assert json.loads((tmp_path / "out/comparison.json").read_text()) == made


def test_what_changed_under_equal_settings_parts_the_groups_unless_it_is_ignored(tmp_path, compare):
    keep(tmp_path / "s/1", cycle(metadata={"build": 1}))
    keep(tmp_path / "s/2", cycle(metadata={"build": 2}))
    edited = cycle(metadata={"build": 2})
    next(each for each in edited if "containers" in each)["containers"][0]["image"] = "fib:2"
    keep(tmp_path / "s/3", edited)
    made = compare(tmp_path / "s")["comparison"]
    assert (len(made["groups"]), list(made["settings"])) == (3, ["metadata.build", "containers.web.image"])
    assert "too few runs to tell B from A or C from A" in made["notes"][0]
    made = compare(tmp_path / "s", ignore_settings=["metadata"])["comparison"]
    assert [group["label"] for group in made["groups"]] == [f"containers.web.image=fib:{n}" for n in (1, 2)]


def test_runs_are_judged_again_by_the_objective_given(tmp_path, compare):
    keep(tmp_path / "s/1", cycle(slow=range(12, 20)))
    keep(tmp_path / "s/2", cycle(slow=range(12, 20), objective_latency_ms=1000))
    apart = compare(tmp_path / "s")
    assert [cell["median"] for cell in cells(apart, "outside_objective_s", None).values()] == [8, 0]
    assert any("objective is not the same" in note for note in apart["comparison"]["notes"])
    together = compare(tmp_path / "s", objective_latency_ms=800)
    assert cells(together, "outside_objective_s", None)["A"]["values"] == [8, 8]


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
    assert "did not come back" in result["msg"]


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


def test_each_group_of_a_sweep_meets_its_counterpart_in_the_baseline(tmp_path, compare):
    for name, cpu, decision in (("old", 50, 10), ("old", 70, 20), ("new", 50, 15), ("new", 70, 20), ("new", 90, 5)):
        series(tmp_path / name, [decision], target_cpu=cpu, variant={"target_cpu": cpu})
    limits = [{"figure": "decision_s", "max_increase": 1}]
    result = compare(tmp_path / "new", baseline=str(tmp_path / "old"), thresholds=limits)
    assert [group["compared_with"] for group in result["comparison"]["groups"]] == [None, None, "A", "B", None]
    assert outcomes(result) == ["failed", "passed", "failed"]


def test_without_a_valid_run_the_task_fails_and_odd_text_leaves_the_xml_whole(tmp_path, compare):
    run = keep(tmp_path / "s/1", cycle(10, line("end", 102, error='\x1b[31m<a b="c">&\x00')))
    assert "No run is valid" in compare(run)["msg"]
    failure = ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure")
    assert failure.get("message").endswith('[31m<a b="c">&\ufffd')
    (run / "record.ndjson").write_text("")
    assert "No run can be read" in compare(run)["msg"]
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "1"


def test_check_mode_and_a_second_call_change_nothing(tmp_path):
    folder = series(tmp_path / "s", [10, 11])
    assert len(call(MODULE, runs=[folder], check_mode=True, diff=True)["diff"]) == 3
    assert sorted(path.name for path in (tmp_path / "s").iterdir()) == ["1", "2"]
    assert [call(MODULE, runs=[folder], check_mode=mode)["changed"] for mode in (False, False, True)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": []}, "at least one run"),
        ({"runs": ["nowhere"]}, "not a folder"),
        ({"runs": ["bare"]}, "there is no run"),
        ({"baseline": "s"}, "part of the baseline"),
        ({"confidence": 95}, "such as 0.95"),
        ({"objective_error_rate": 5}, "objective_error_rate must be"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    series(tmp_path / "s", [10])
    (tmp_path / "bare").mkdir()
    assert message in call(MODULE, **{"runs": ["s"], "dest": "out"} | options)["msg"]
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("thresholds", "message"),
    [
        ({"figure": "decision_s"}, "hpa_bench_thresholds must be a list"),
        ([{"figure": "first_served", "max": 1}], "Did you mean first_served_s"),
        ([{"figure": "decision_s", "maximum": 1}], "unknown key maximum"),
        ([{"figure": "decision_s", "max": ""}], "sets no limit"),
        ([{"figure": "decision_s", "max": "60s"}], "without a unit"),
        ([{"figure": "decision_s", "max": "nan"}], "must be a number"),
        ([{"figure": "decision_s", "max": 1, "min": 2}], "nothing could pass"),
        ([{"figure": "decision_s", "max": 1, "stage": 4}], "has only 3"),
        ([{"figure": "pod_seconds", "max": 1, "stage": 2}], "of the whole run"),
        ([{"figure": "error_rate", "max": 5}], "write max: 0.05"),
        ([{"figure": "decision_s", "max_increase": 1}], "needs hpa_bench_baseline"),
    ],
)
def test_thresholds_are_checked_before_any_run(thresholds, message):
    with pytest.raises(InputError, match=message):
        check_in_advance(thresholds, None, stages=3, prefix="hpa_bench_")


def test_the_baseline_is_checked_before_any_run(tmp_path):
    typed = [{"figure": "decision_s", "stage": "2", "max": "", "max_increase": "5", "allow_null": "no"}]
    clean = check_in_advance(typed, series(tmp_path / "good", [10]))
    assert clean == [{"figure": "decision_s", "stage": 2, "max_increase": 5, "allow_null": False}]
    with pytest.raises(InputError, match="lacks it: the autoscaler did not scale up"):
        check_in_advance(typed, series(tmp_path / "idle", [None]))
    with pytest.raises(InputError, match="holds no valid run"):
        check_in_advance(None, str(keep(tmp_path / "killed", cycle()[:-1])))


def test_every_figure_is_in_the_summary_and_in_the_manual(tmp_path, compare):
    result = compare(keep(tmp_path / "s/1", cycle()), pod_capacity=10)
    reasons = {reason for each in result["comparison"]["figures"] for reason in each["groups"]["A"]["reasons"]}
    assert "it was not observed" not in reasons
    manual = (ROOT / "docs/comparing.md").read_text()
    assert [name for name in figures.OF_THE_RUN | figures.OF_A_STAGE if f"`{name}`" not in manual] == []


def test_the_page_does_not_call_never_the_same_as_a_number(tmp_path, compare):
    result = compare(series(tmp_path / "a", [10] * 4, size="a"), series(tmp_path / "b", [None] * 4, size="b"))
    assert cells(result)["B"]["difference"]["verdict"] == "no_figure"
    page = (tmp_path / "out/comparison.html").read_text(encoding="utf-8")
    assert "B has no figure for \u201cHPA decides\u201d in stage 2: the autoscaler did not scale up" in page


def test_a_record_without_the_settings_of_the_generator_has_their_defaults(tmp_path, compare):
    stated = series(tmp_path / "b", [11], load_from="controller", load_workers=1, load_hosts=None)
    assert len(compare(series(tmp_path / "a", [10]), stated)["comparison"]["groups"]) == 1
