from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.autoscalers.hpa import Hpa
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.progress import Progress

from tests.support.views import pod, view_of

SECOND = {"type": "load", "sent": 9, "unsent": 1, "ok": 8, "failed": {"timeout": 1}, "latency": {"12": 8}}
HPA = {"status": {"currentMetrics": [{"type": "Resource", "resource": {"current": {"averageUtilization": 85}}}]}}


def shown(view, *stages):
    """Each stage is a range of seconds."""
    progress = Progress(view, Hpa("shop", "web", {}), len(stages))
    lines = []
    for number, seconds in enumerate(stages, 1):
        lines += [{"type": "stage", "number": number}, *(SECOND | {"second": second} for second in seconds)]
    return list(filter(None, map(progress.after, lines)))


def test_a_line_sums_up_five_seconds_or_the_rest_of_a_stage():
    first, *others = shown(view_of(pod=[pod(), pod(False)], node=[pod()], hpa=[HPA]), range(6), range(6, 12))
    assert first == (
        "   5 s  stage 1/2  offered  10.0/s  served   8.0/s  failed 5  p95    12 ms  "
        "replicas 1 wanted, 1 ready  cpu 85%  nodes 1"
    )
    assert [line[:17] for line in others] == ["   7 s  stage 1/2", "  12 s  stage 2/2"]


def test_a_count_is_not_shown_during_its_watch_gap():
    (line,) = shown(view_of(gaps=("pod", "node", "hpa"), hpa=[HPA]), range(5))
    assert line.endswith("replicas 1 wanted, ? ready  cpu ?  nodes ?")
