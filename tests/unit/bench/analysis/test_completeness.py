import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.records import run


def without(condition):
    lines = [each for each in run() if not condition(each)]
    lines[0]["settings"]["stages"] = [{}, {}, {}]
    return lines


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        (without(lambda each: 20 <= each.get("second", 0) < 80), "lacks 60 seconds of the load, from second 20 on"),
        (without(lambda each: each.get("second", 0) >= 90), "lacks 10 seconds of the load, from second 90 on"),
        (without(lambda each: each["type"] == "load"), "lacks 100 seconds of the load"),
        (without(lambda each: each.get("number") == 2), "lacks stage 2"),
        (without(lambda each: each["type"] == "load_end"), "lacks its load_end line"),
        (run() + run()[1:], "holds 100 seconds of the load more than once"),
        (run(special={5: {"sent": 25}}), "Of 1,015 sent requests, 15 neither succeeded nor failed."),
    ],
    ids=["the middle", "the end", "all", "a stage", "the load's end", "joined", "requests"],
)
def test_a_record_that_is_not_whole_is_invalid(lines, fault):
    assert fault in summarise(Timeline(Record(lines)))["invalid_reasons"][0]
