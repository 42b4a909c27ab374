from collections import Counter

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Outcome, Tally
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import latency
from hypothesis import given
from hypothesis import strategies as st


@given(st.lists(st.floats(0.01, 1e6), min_size=1), st.integers(1, 100), st.integers(0, 20))
def test_merged_histograms_give_the_percentiles_of_the_values(values, percent, cut):
    parts = [Counter(map(latency.bucket, part)) for part in (values[:cut], values[cut:])]
    exact = sorted(values)[-(-len(values) * percent // 100) - 1]
    assert latency.percentile(latency.merged(parts), percent) == pytest.approx(exact, rel=0.0051)


def test_slow_failures_count_in_the_latency_and_quick_ones_do_not():
    tally = Tally(0)
    for milliseconds, failure in ((10, None), (1, "connection refused"), (15000, "HTTP 504")):
        tally.ended(0.5, Outcome(failure, milliseconds))
    assert tally.close_second()["latency"] == {"10": 1, "15000": 1}
