"""The record of a workload that KEDA wakes. Its figures can be worked out on paper.

Load of 10/s from 10 s to 40 s. KEDA activates at 14, a pod is Ready at 20 and answers at 20.5, and all requests until
then fail. The trigger is inactive from 44, and KEDA scales to zero at 54. The pod is gone at 56.
"""

from tests.support.analysis import life
from tests.support.records import T, line, node, second, target

BACKLOG = {
    "type": "External",
    "external": {"metric": {"name": "backlog"}, "target": {"type": "AverageValue", "averageValue": "50"}},
}
FACTS = {"name": "w", "scales_to_zero": True, "polling_interval_s": 5, "cooldown_period_s": 10, "triggers": []}
SWITCHED_OFF = {"ScalingActive": {"status": "False", "reason": "ScalingDisabled", "message": ""}}


def state(at, active, **more):
    fields = {"ready": True, "fallback": False, "paused": False, "generation": 1}
    return line("scaled_object", at, uid="s", name="w", active=active, **fields | more)


def backlog(at):
    """It rises by 10 a second to 130 at 23 s, and then falls by 10 a second."""
    return line("metric", at, name="backlog", value=max(130 - 10 * abs(at - 23), 0))


def load(index, queued):
    if not 10 <= index < 40:
        return second(index, sent=0, ok=0, latency={})
    ok = 10 if queued or index > 20 else 5 * (index == 20)
    fields = {"ok": ok, "failed": {"refused": 10 - ok} if ok < 10 else {}, "latency": {"5": ok} if ok else {}}
    if ok:
        fields["first_ok_at"] = T + index + (0.5 if ok < 10 else 0.01)
    return second(index, first_sent_at=T + index, **fields)


WOKEN = [
    target(14, 1, 0),
    state(14.1, True),
    *life("w", 14.2, 14.5, 17, 20, 54.1, 56),
    state(44, False),
    target(54, 0),
]


def at_zero(*more, seconds=70, queued=False):
    hpa = {"minReplicas": 1, "maxReplicas": 5, "metrics": [BACKLOG]}
    lines = [
        line("run", -5, format=1, run_id="r1", owner="ci", metadata={}, settings={}),
        line("subject", -5, namespace="w", kind="Deployment", name="w", hpa=hpa, containers=[], scaled_object=FACTS),
        target(-4, 0),
        state(-4, False),
        line("hpa", -4, uid="h", desired=0, metrics=[], conditions=SWITCHED_OFF),
        node(-4, "n1"),
        *(line("synced", -4, source=source) for source in ("target", "hpa", "pod", "node", "scaled_object")),
        line("load_start", 0),
        line("stage", 0, number=1, rate=0),
        line("stage", 10, number=2, rate=10),
        line("stage", 40, number=3, rate=0),
        *(load(index, queued) for index in range(seconds)),
        line("load_end", seconds),
        line("end", seconds + 1, error=None),
        *more,
    ]
    return sorted(lines, key=lambda each: each["at"])
