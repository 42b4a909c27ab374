import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.curve import Curve
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.elasticity import elasticity
from hypothesis import given
from hypothesis import strategies as st


def test_elasticity_on_paper():
    # Two minutes. Short by 3 for 20 s and by 1 for 10 s; over by 2 for 10 s, by 3 for 30 s.
    demand = Curve([(0, 5), (10, 8), (70, 5)])
    supply = Curve([(0, 5), (30, 7), (40, 10), (50, 8), (100, 5)])
    assert elasticity(supply, demand, 0, 120) == pytest.approx(
        {
            "accuracy_under": 70 / 120,
            "accuracy_over": 110 / 120,
            "timeshare_under": 30 / 120,
            "timeshare_over": 40 / 120,
            "jitter": (10 - 6) / 2,
        }
    )


curves = st.dictionaries(st.integers(0, 60), st.integers(0, 9)).map(lambda points: Curve(sorted(points.items())))


@given(curves, curves)
def test_elasticity_agrees_with_counting_second_by_second(supply, demand):
    found = elasticity(supply, demand, 0, 60)
    surplus = [supply.at(second) - demand.at(second) for second in range(60)]
    assert found["accuracy_over"] - found["accuracy_under"] == pytest.approx(sum(surplus) / 60)
    assert found["timeshare_under"] == pytest.approx(sum(pods < 0 for pods in surplus) / 60)
    assert found["timeshare_over"] == pytest.approx(sum(pods > 0 for pods in surplus) / 60)
    assert found["jitter"] == -elasticity(demand, supply, 0, 60)["jitter"]
