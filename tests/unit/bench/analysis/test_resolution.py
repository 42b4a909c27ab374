import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.autoscaler import Autoscaler
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.analysis import reading, subject, summary
from tests.support.records import T, line, pod, run, target

QUEUE = {"type": "External", "external": {"metric": {"name": "queue"}, "target": {"type": "Value", "value": "5"}}}


def usage(at, *windows):
    pods = [{"pod": f"p{n}", "until": T + at, "window_s": each, "cpu": {"web": 0.1}} for n, each in enumerate(windows)]
    return line("usage", at, pods=pods)


def autoscaler(*lines):
    return Autoscaler(Timeline(Record(run(*lines))))


@pytest.mark.parametrize(
    ("windows", "resolution"), [((), 15), ((11, 19.2), 15), ((52, 67, 71), 60), ((300,), 300), ((2.9, 3.2), 3)]
)
def test_the_resolution_is_taken_from_the_readings_windows(windows, resolution):
    assert autoscaler(subject(), usage(60, *windows)).resolution == resolution


def test_the_short_first_windows_of_new_pods_do_not_count():
    new = [pod(48, name, started_at=T + 48) for name in ("p1", "p2")]
    assert autoscaler(subject(), *new, usage(60, 58, 12, 12.5)).resolution == 60


@pytest.mark.parametrize(
    ("moments", "resolution"),
    [(range(0, 400, 60), 60), (range(0, 400, 15), 15), ((0, 15, 30, 130, 160, 400, 460), 15)],
    ids=["slow", "every sync", "now and then"],
)
def test_other_metrics_tell_it_by_how_often_they_change(moments, resolution):
    changes = [
        line("hpa", at, uid="h", conditions={}, metrics=[{"external": {"current": {"value": at}}}]) for at in moments
    ]
    assert autoscaler(subject(QUEUE), usage(60, 15), *changes).resolution == resolution


@pytest.mark.parametrize(("second_rise", "move"), [(50, 62), (90, 125)], ids=["unseen so far", "seen only in part"])
def test_with_slow_metrics_a_move_is_not_credited_to_the_later_of_two_rises(second_rise, move):
    lines = [subject(), reading(-1, 10), target(move, 3), reading(move, 150)]

    def decision(window):
        found = [each for each in run(*lines, usage(60, window), seconds=150) if each["type"] != "stage"]
        stages = [
            line("stage", at, number=n, rate=rate)
            for n, (at, rate) in enumerate(((0, 1), (10, 20), (second_rise, 40)), 1)
        ]
        return summarise(Timeline(Record(found + stages)))["steps"][1]["decision_s"]

    assert (decision(15), decision(60)) == (move - second_rise, None)


@pytest.mark.parametrize(
    ("metric", "current", "described"),
    [
        ({"type": "AverageValue", "averageUtilization": 50}, {"averageUtilization": 100}, "cpu at 50%"),
        ({"type": "Utilization", "averageValue": "100m"}, {"averageValue": "200m"}, "cpu at 100m"),
    ],
)
def test_a_target_is_read_by_the_field_that_is_set_whatever_its_type(metric, current, described):
    status = line("hpa", 15, uid="h", conditions={}, metrics=[{"resource": {"name": "cpu", "current": current}}])
    lines = [subject({"type": "Resource", "resource": {"name": "cpu", "target": metric}}), status]
    assert summary(*lines)["steps"][0]["seen_s"] == 5
    assert autoscaler(*lines).ratios(status) == {"cpu": 2}
    assert autoscaler(*lines).describe()["scales by"] == described
