import pytest

from tests.support.comparisons import cells, outcomes
from tests.support.records import run
from tests.support.series import keep


def runs(folder, *latencies):
    """In each, a fifth of the requests take that long. Text stands for a timeout."""
    for number, latency in enumerate(latencies):
        slow = {"latency": {"5": 8, str(latency): 2}, "due_earlier": {}}
        if isinstance(latency, str):
            slow |= {"ok": 8, "failed": {"timeout": 2}, "timed_out": {latency: 2}}
        keep(folder / str(number), run(special=dict.fromkeys(range(100), slow)))
    return folder


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        (17900, "30000", "at least 30,000 ms +67.6% or more (too few runs)"),
        ("30000", 15000, "15,000 ms -50% or more (too few runs)"),
        ("20000", "30000", "at least 30,000 ms"),
        ("20000", 25000, "25,000 ms"),
        (25000, "20000", "at least 20,000 ms"),
    ],
)
def test_a_change_is_given_only_where_a_lower_bound_shows_it(tmp_path, compare, before, after, shown):
    result = compare(runs(tmp_path / "new", after), baseline=str(runs(tmp_path / "old", before)))
    assert next(line for line in result["table"] if "latency_p95_ms" in line).rstrip().endswith(f"  {shown}")


@pytest.mark.parametrize(
    ("latencies", "bound", "high"),
    [((100, 200, "900"), False, None), ((100, "900"), True, None), ((100, 200, 300), False, 300)],
)
def test_a_median_is_a_lower_bound_if_it_rests_on_one(tmp_path, compare, latencies, bound, high):
    cell = cells(compare(runs(tmp_path / "s", *latencies)), "latency_p95_ms", None)["A"]
    assert (cell["lower_bound"], cell["high"]) == (bound, high)


def test_a_lower_bound_passes_no_maximum(tmp_path, compare):
    limits = [{"figure": "latency_p95_ms", "max": "2s", "min": 500}, {"figure": "latency_p50_ms", "max": 10}]
    result = compare(runs(tmp_path / "s", "1000"), thresholds=limits)
    assert outcomes(result) == ["failed", "passed", "passed"]
    assert "is at least 1000 ms, and may be at most 2000 ms. A lower bound cannot show that." in result["msg"]
