import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.clocks import ClockReading, correction
from hypothesis import given
from hypothesis import strategies as st


@given(st.floats(-1e6, 1e6), st.lists(st.tuples(st.floats(0, 2), st.floats(0, 2)), min_size=1))
def test_a_clock_is_found_within_its_uncertainty_and_a_right_one_is_left_alone(shift, delays):
    readings = [ClockReading.of(50, 50 + out + back, 50 + out - shift, 50 + out + 7) for out, back in delays]
    best = correction(None, readings)
    assert best.uncertainty == pytest.approx(min(map(sum, delays)) / 2, abs=1e-9)
    assert max(abs(best.offset - shift), abs(best.ahead - 7)) <= best.uncertainty + 1e-6
    assert correction(ClockReading(0, shift + 2.1 * best.uncertainty + 0.001, 0), readings) == best
    assert correction(best, readings) is None


def test_a_slow_network_does_not_move_a_clock():
    assert correction(ClockReading.of(0, 0.002, 0.001, 0), [ClockReading.of(10, 11, 10.95, 0)]) is None
