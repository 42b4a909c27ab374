import math
import statistics
from collections import Counter
from itertools import pairwise

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.shapes import due_times, shapes_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from hypothesis import given
from hypothesis import strategies as st

RATES = st.floats(0, 40)
ARRIVALS = st.sampled_from([None, "poisson"])
STAGES = st.lists(st.builds(Stage, st.floats(1, 5), rate=RATES, to=st.none() | RATES, arrivals=ARRIVALS), max_size=5)


def schedule(stages, *worker):
    return [due for shape in shapes_of(stages) for due in due_times(shape, *worker)]


def test_requests_are_evenly_spaced_from_the_start_of_their_stage():
    stages = [Stage(1, rate=4), Stage(2, users=3), Stage(1, rate=0), Stage(3, rate=0.5)]
    assert schedule(stages) == [0, 0.25, 0.5, 0.75, 4, 6]


@pytest.mark.parametrize(("duration", "rate", "count"), [(60, 30, 1800), (50, 1.1, 55), (1.5, 3, 5), (1, 0.01, 1)])
def test_a_stage_has_the_requests_that_are_due_before_its_end(duration, rate, count):
    assert len(schedule([Stage(duration, rate=rate)])) == count


@given(STAGES, st.integers(1, 7))
def test_workers_together_keep_the_schedule_of_one_process(stages, workers):
    parts = [schedule(stages, worker, workers) for worker in range(workers)]
    assert sorted(due for part in parts for due in part) == schedule(stages)
    assert max(map(len, parts)) - min(map(len, parts)) <= len(stages)


@pytest.mark.parametrize("arrivals", [None, "poisson"])
def test_fractions_of_a_request_carry_over_to_the_next_stage(arrivals):
    stages = [Stage(1.5, rate=rate, arrivals=arrivals) for rate in [15.1, 16.9] * 25]
    assert len(schedule(stages)) == 1200


def test_a_rate_that_is_split_into_stages_keeps_its_spacing():
    assert schedule([Stage(1, rate=0.4)] * 10) == pytest.approx([0, 2.5, 5, 7.5])


def test_a_ramp_sends_a_request_each_time_that_its_integral_has_grown_by_one():
    assert schedule([Stage(3, rate=0, to=6)]) == pytest.approx([n**0.5 for n in range(9)])
    assert schedule([Stage(3, rate=6, to=0)]) == pytest.approx([3 - (9 - n) ** 0.5 for n in range(9)])


def test_a_curve_holds_each_rate_until_its_next_point():
    stage = Stage(6, rate=1, curve=[[0, 0], [1, 2], [2, 0], [4, 4], [5, 0]])
    assert schedule([Stage(1, users=1), stage]) == [2, 2.5, 5, 5.25, 5.5, 5.75]


def test_poisson_arrivals_have_exponential_gaps_and_counts_that_vary_as_their_mean():
    times = schedule([Stage(2000, rate=10, arrivals="poisson")])
    gaps = [after - before for before, after in pairwise(times)]
    for gap in (0.02, 0.1, 0.3):
        assert sum(each > gap for each in gaps) / len(gaps) == pytest.approx(math.exp(-10 * gap), abs=0.01)
    counts = Counter(map(int, times))
    assert statistics.variance(counts[second] for second in range(2000)) == pytest.approx(10, rel=0.1)


def test_poisson_arrivals_follow_a_ramp():
    times = schedule([Stage(100, rate=0, to=400, arrivals="poisson")])
    assert sum(each < 50 for each in times) == pytest.approx(5000, rel=0.04)


def test_the_seed_decides_the_arrivals_and_equal_stages_differ():
    def times(seed):
        return schedule([Stage(5, rate=4, arrivals="poisson", seed=seed)] * 2)

    assert times(1) == times(1) != times(2)
    assert [each + 5 for each in times(1)[:20]] != pytest.approx(times(1)[20:])


@given(STAGES)
def test_a_schedule_is_in_order_within_the_load_and_as_long_as_its_integral(stages):
    times = schedule(stages)
    integral = sum(each.duration * (each.rate + (each.rate if each.to is None else each.to)) / 2 for each in stages)
    assert integral - 1e-5 <= len(times) < integral + 1
    assert times == sorted(times)
    assert all(0 <= each <= sum(stage.duration for stage in stages) + 1e-9 for each in times)
