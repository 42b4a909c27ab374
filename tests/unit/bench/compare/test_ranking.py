import pytest

from tests.support.variants import PRICES, sweep

VARIANTS = {50: (400, 0), 60: (200, 0), 80: (120, 15), 90: (110, 30)}


def order(result):
    return [(each["group"], each["meets_objective"]) for each in result["comparison"]["ranking"]["groups"]]


def test_the_cheapest_that_meets_the_objective_comes_first(compare, tmp_path):
    result = compare(sweep(tmp_path / "s", VARIANTS), prices=PRICES)
    ranking = result["comparison"]["ranking"]
    assert order(result) == [("B", True), ("A", True), ("C", False), ("D", False)]
    assert (ranking["cheapest"], ranking["lead"], ranking["figure"]) == ("B", "lower", "money_per_month")
    assert ranking["groups"][0]["cost"] == pytest.approx((3600 + 201.5 - 21) * 0.001 * 730, rel=1e-5)
    assert "B (target_cpu=60) is the cheapest that meets the objective." in result["table"]


def test_a_threshold_allows_time_outside_the_objective(compare, tmp_path):
    result = compare(sweep(tmp_path / "s", VARIANTS, 1), thresholds=[{"figure": "outside_objective_s", "max": 20}])
    assert order(result) == [("C", True), ("B", True), ("A", True), ("D", False)]
    assert result["comparison"]["ranking"]["figure"] == "core_hours_per_month"
    assert "The runs are too few to tell its lead over B from noise." in result["table"]


def test_without_a_tail_the_cheapest_is_only_so_as_far_as_counted(compare, tmp_path):
    result = compare(sweep(tmp_path / "s", {50: (None, 0), 60: (200, 0)}, 1))
    assert "A (target_cpu=50) is the cheapest that meets the objective as far as counted." in result["table"]


def test_if_none_meets_the_objective_the_closest_is_named(compare, tmp_path):
    result = compare(sweep(tmp_path / "s", {80: (110, 30), 90: (400, 15)}, 1))
    assert result["comparison"]["ranking"]["cheapest"] is None
    assert any(line.startswith("B (target_cpu=90) comes closest, with 15 s") for line in result["table"])


@pytest.mark.parametrize("other", [{"objective_latency_ms": 9}, {"prices": {"core_hour": 1}}])
def test_runs_that_are_judged_differently_are_not_ranked(compare, tmp_path, other):
    first, second = sweep(tmp_path / "a", {50: (400, 0)}, 1), sweep(tmp_path / "b", {60: (200, 0)}, 1, **other)
    assert compare(first, second)["comparison"]["ranking"] is None
