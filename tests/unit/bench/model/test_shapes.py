import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.shapes import due_times, shapes_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from hypothesis import given
from hypothesis import strategies as st

STAGES = st.lists(st.builds(Stage, st.floats(1, 5), rate=st.floats(0, 40)), max_size=5)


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
