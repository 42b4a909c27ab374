import itertools
import math

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.compare import statistics
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import figures
from hypothesis import given
from hypothesis import strategies as st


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
    assert statistics.difference(before, after, 0.95)["verdict"] == verdict


def test_runs_of_one_kind_are_called_different_no_more_often_than_the_confidence_allows():
    splits = [(set(each), set(range(10)) - set(each)) for each in itertools.combinations(range(10), 5)]
    alarms = [statistics.difference([*a], [*b], 0.95)["verdict"] != "within_noise" for a, b in splits]
    assert sum(alarms) == 8 <= 0.05 * len(alarms)


@given(st.lists(st.integers(0, 100), min_size=1), st.integers(0, 99))
def test_a_null_never_lowers_a_median(values, index):
    index %= len(values)
    with_null = statistics.median([*values[:index], None, *values[index + 1 :]])
    assert (math.inf if with_null is None else with_null) >= statistics.median(values)


def test_where_higher_is_better_a_null_ranks_lowest():
    null = figures.Better.HIGHER.worst
    found = statistics.estimate([10, 20, None], 0.95, null)
    assert (found.median, found.low, found.high) == (10, None, 20)
    assert statistics.difference([10, 20, 30], [10, 20, None], 0.95, null)["change"] == -10
