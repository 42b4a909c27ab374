"""A record of any open-loop load on an ideal workload, so that the true times can be worked out on paper.

A request costs 10 ms of CPU, a pod requests 200m, and the target is 50%. So a pod's capacity is 20 requests a second,
and n pods are too few from 11 n requests a second on. Every 15 s the HPA reads the mean of the 15 s that ended 2 s
before, and acts at once. A pod is Ready 4 s later.
"""

import math

from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.rates import planned_rate
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.analysis import life, reading, subject
from tests.support.records import T, line, run, second, target

RAMP = [{"duration": 120, "rate": 5, "to": 65}]
REPLAY = [{"duration": 180, "rate": 20, "curve": [[0, 5], [20, 8], [40, 30], [70, 32], [100, 5]]}]


def curve_record(stages, *more, slow=(), background=0):
    """`slow` are the seconds outside the objective, and `background` the requests a second of other traffic."""
    starts = [sum(stage["duration"] for stage in stages[:index]) for index in range(len(stages))]
    rates = [planned_rate(stage, at + 0.5) for stage in stages for at in range(stage["duration"])]
    lines = [each for each in run(seconds=len(rates)) if each["type"] not in ("stage", "load")]
    lines += [line("stage", at, number=n + 1, **stages[n]) for n, at in enumerate(starts)]
    for index, rate in enumerate(map(round, rates)):
        lines.append(second(index, sent=rate, ok=rate, latency={"900" if index in slow else "5": rate}, pods={}))
    lines += [subject(), reading(-1, background * 5), *_scaling(rates, background), *more]
    return sorted(lines, key=lambda each: each["at"])


def _scaling(rates, background):
    pods, before = ["old"], 1
    for at in range(15, len(rates), 15):
        window = [(rates[index] if index >= 0 else 0) + background for index in range(at - 17, at - 2)]
        changed = 6 if before < len(pods) else 2  # Seconds into the window.
        cores = (sum(window[:changed]) / before + sum(window[changed:]) / len(pods)) / 1500
        usage = [{"pod": name, "until": T + at - 2, "window_s": 15, "cpu": {"web": cores}} for name in pods]
        yield line("usage", at - 1, pods=usage)
        ratio, before = sum(window) / 150 / len(pods), len(pods)
        wanted = len(pods) if abs(ratio - 1) <= 0.1 else math.ceil(ratio * len(pods))
        yield reading(at + 0.01, int(ratio * 50)) | {"desired": wanted}
        if wanted != len(pods):
            yield target(at, wanted)
        while len(pods) < wanted:
            pods.append(f"p{at}-{len(pods)}")
            yield from life(pods[-1], at + 0.1, at + 0.5, at + 2, at + 4)
        while len(pods) > wanted:
            ending = life(pods.pop(), 0, 0, 0, 0, at + 0.1, at + 3)
            yield from ending[-2:]


def summary_of(lines):
    return summarise(Timeline(Record(lines)))
