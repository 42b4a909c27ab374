"""The readings of the pods' CPU are spread over the load, and few."""

from itertools import accumulate
from types import SimpleNamespace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import SHIPPED
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.usage import Usage


def read_at(durations):
    second, total, starts = 0, sum(durations), {0, *accumulate(durations)}
    clock = SimpleNamespace(now=lambda: second)
    usage = Usage(
        SimpleNamespace(task=SimpleNamespace(clock=clock), once=lambda *_, **__: {}), "shop", "app=web", total
    )
    found = []
    for second in range(total + 1):
        found += usage.after([{"type": "stage" if second in starts else "load"}])
    return [line["at"] for line in found]


@pytest.mark.parametrize("durations", [[900], [3] * 300, [stage["duration"] for stage in SHIPPED["rampup"]]])
def test_a_quarter_of_an_hour_takes_about_twenty_readings_however_it_is_divided(durations):
    assert 20 <= len(read_at(durations)) <= 25


def test_a_long_stage_is_read_as_it_ends():
    assert {70, 140} <= set(read_at([10, 60, 70]))
