import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.compare.precheck import check_in_advance
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.comparisons import outcomes
from tests.support.series import cycle, keep, series


@pytest.mark.parametrize(
    ("thresholds", "message"),
    [
        ({"figure": "decision_s"}, "hpa_bench_thresholds must be a list"),
        ([{"figure": "first_served", "max": 1}], "Did you mean first_served_s"),
        ([{"figure": "decision_s", "maximum": 1}], "unknown key maximum"),
        ([{"figure": "decision_s", "max": ""}], "sets no limit"),
        ([{"figure": "zzz", "max": 1}], "unknown figure zzz. docs/figures.md lists"),
        ([{"max": 1}], "has no figure"),
        ([{"figure": "coverage", "min": 0.99}], "not compared and cannot be limited"),
        ([{"figure": "decision_s", "max": "60%"}], "max of decision_s must be a number of seconds, or a duration"),
        ([{"figure": "latency_p95_ms", "min": "1%"}], "min of latency_p95_ms must be a number of milliseconds"),
        ([{"figure": "error_rate", "max": "60s"}], "max of error_rate must be a share"),
        ([{"figure": "peak_replicas", "max": "2m"}], "max of peak_replicas must be a number, not '2m'"),
        ([{"figure": "pod_seconds", "max": "2m"}], "max of pod_seconds must be a number, not '2m'"),
        ([{"figure": "decision_s", "max_increase": "20%"}], "write max_increase_percent: 20%"),
        ([{"figure": "decision_s", "max_increase_percent": "20s"}], "must be a percentage"),
        ([{"figure": "error_rate", "max": "150%"}], r"cannot be above 1, which is 100%\.$"),
        ([{"figure": "decision_s", "max": True}], "must be a number"),
        ([{"figure": "decision_s", "max": "1m", "min": "61s"}], "nothing could pass"),
        ([{"figure": "decision_s", "max": 1, "stage": 0}], "stage must be at least 1"),
        ([{"figure": "decision_s", "max": 1, "stage": 1.5}], "stage must be a whole number"),
        ([{"figure": "decision_s", "max": 1, "allow_null": "maybe"}], "allow_null must be true or false"),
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


@pytest.mark.parametrize(
    ("figure", "key", "typed", "limit"),
    [
        ("decision_s", "max", "90s", 90),
        ("decision_s", "max", "2m", 120),
        ("decision_s", "min", "250ms", 0.25),
        ("latency_p95_ms", "max", "250ms", 250),
        ("latency_p95_ms", "max", "1.1s", 1100),
        ("latency_p95_ms", "max", "250", 250),
        ("error_rate", "max", "1%", 0.01),
        ("error_rate", "max_increase", "0.5%", 0.005),
        ("decision_s", "max_increase", "1m 30s", 90),
        ("decision_s", "max_increase_percent", "20%", 20),
    ],
)
def test_a_limit_takes_the_figures_unit(tmp_path, figure, key, typed, limit):
    baseline = series(tmp_path / "s", [10])
    clean = check_in_advance([{"figure": figure, key: typed}], baseline)
    assert clean == [{"figure": figure, key: limit, "allow_null": False}]
    assert check_in_advance(clean, baseline) == clean  # The role hands these to hpa_compare.


def test_the_module_takes_units_too(tmp_path, compare):
    limits = [
        {"figure": "decision_s", "max": "9500ms"},
        {"figure": "error_rate", "max": "1%"},
        {"figure": "decision_s", "max_increase_percent": "25%"},
    ]
    baseline = series(tmp_path / "old", [8])
    result = compare(series(tmp_path / "new", [10]), baseline=baseline, thresholds=limits, confidence="90%")
    assert [check["limit"] for check in result["comparison"]["checks"][1:]] == [9.5, 0.01, 10]
    assert (outcomes(result), result["comparison"]["confidence"]) == (["failed", "passed", "passed"], 0.9)
