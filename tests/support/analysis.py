"""Scenes to add to the record of records.py, and its summary. Their figures can be worked out on paper."""

from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.objective import Criteria
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.setting import read
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples

from tests.support.records import T, line, pod, run, target

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}


SLOW = {"latency": {"900": 10}}


def subject(*metrics, down_window=0):
    containers = [{"name": "web", "resources": {"requests": {"cpu": "200m"}}}]
    behavior = {"scaleDown": {"stabilizationWindowSeconds": down_window}}
    hpa = {"minReplicas": 1, "metrics": list(metrics or [CPU]), "behavior": behavior}
    return line("subject", -4, namespace="fib", kind="Deployment", name="fib", hpa=hpa, containers=containers)


def reading(at, percent, **conditions):
    current = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": percent}}}
    return line("hpa", at, uid="h", metrics=[current], conditions=conditions)


def life(name, created, scheduled, started, ready, leaving=None, gone=None):
    lines = [
        pod(created, name),
        pod(scheduled, name, node="n1"),
        pod(started, name, node="n1", started=True),
        pod(ready, name, ready=True, node="n1", started=True),
    ]
    if leaving:
        lines += [pod(leaving, name, node="n1", terminating=True), pod(gone, name, node="n1", gone=True)]
    return lines


def answered(**first):
    special = {0: {"first_answers": {"old": T + 0.1}}}
    return special | {int(at): {"first_answers": {name: T + at}} for name, at in first.items()}


def summary(*more, given=None, **options):
    return summarise(Timeline(Record(run(*more, **options))), read(Criteria, given or {}))


def texts(found):
    return {finding["kind"]: finding["text"] for finding in found["findings"]}


def by_second(metric, *more, **options):
    found = samples.series(Timeline(Record(run(*more, **options))))
    return {round(each.timestamp - T): each.value for each in found if each.metric == metric}


# One pod is added at 30 and removed at 90, without any reading of the HPA.
SCALING = [
    target(30, 2, 1),
    pod(29.99, "new"),
    target(31, 2, 2, 1),
    pod(34, "new", ready=True),
    target(34, 2),
    target(90, 1),
]


SCALING_ANSWERS = {0: {"first_answers": {"old": T + 0.1}}, 35: {"first_answers": {"new": T + 35.5}}}


# The load rises at 10 and falls at 60. The HPA sees that at 15 and 75, and acts at 20 and 80.
CYCLE = [
    subject(),
    pod(-3, "old", ready=True, node="n1"),
    reading(-1, 10),
    reading(15, 150),
    target(20, 3),
    *life("a", 20.5, 21, 23, 27, 80.1, 84),
    *life("b", 20.6, 30, 33, 40, 80.1, 86),
    reading(50, 50),
    reading(75, 5),
    target(80, 1),
]


ANSWERS = answered(a=28.5, b=41)
