from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.tracks import Tracks
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.records import line, run


def test_a_long_run_is_thinned_without_losing_its_worst_second():
    timeline = Timeline(Record(run(special={42: {"latency": {"900": 10}, "ok": 0}})))
    tracks = Tracks(timeline, points=10)
    assert tracks.latency(95).values == [5, 5, 5, 5, 900, 5, 5, 5, 5, 5]
    assert (tracks.served().values[4], tracks.served().step_s) == (9, 10)


def test_an_hpa_without_cpu_is_drawn_by_its_highest_reading():
    def metrics(side, each, queue):
        return [
            {"type": "Pods", "pods": {side: {"type": "AverageValue", "averageValue": each}}},
            {"type": "External", "external": {side: {"type": "Value", "value": queue}}},
        ]

    readings = [
        line("hpa", at, uid="h", conditions={}, metrics=metrics("current", *values))
        for at, values in ((2, ("250m", "200")), (4, ("250m", "3k")))
    ]
    subject = line("subject", -4, hpa={"metrics": metrics("target", "500m", "2k")})
    tracks = Tracks(Timeline(Record(run(subject, *readings, seconds=5))), points=6)
    assert tracks.of_target().values == [None, None, 50, 50, 150, 150]
    assert tracks.cpu().values == [None] * 6
