"""When the pods were being replaced by those of another template."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from ..model.lines import PodLine
from .timeline import ORDER_SECONDS, Timeline, is_finished

# Old pods may have to go before the first new one comes. A template that changed earlier than this was on pause.
_FIRST_POD_WITHIN_SECONDS = 120


def find_rollouts(timeline: Timeline) -> Iterator[tuple[float, float]]:
    """The start and end of each rollout under load. The end is infinite if it never came.

    One is noticed by a pod of another revision. It ends when just one revision is left, and the wanted pods are Ready.
    """
    revision_of: dict[str, str] = {}  # Of the pods that exist, by uid.
    revisions: Counter[str] = Counter()
    current: str | None = None
    start: float | None = None
    last_end = -math.inf
    for line in timeline.record.pods:
        at, uid, revision = line["at"], line["uid"], _revision(timeline, line)
        if revision is None:
            continue
        if line.get("gone") or is_finished(line):
            if uid in revision_of:
                revisions -= Counter([revision_of.pop(uid)])
        elif uid not in revision_of:
            revision_of[uid] = revision
            revisions[revision] += 1
            if start is None and current not in (None, revision) and timeline.during_load(at):
                start = _start(timeline, at, last_end)

        if len(revisions) != 1:
            continue
        if start is not None and timeline.ready.at(at) >= timeline.wanted.at(at):
            yield start, at
            start, last_end = None, at
        (current,) = revisions
    if start is not None:
        yield start, math.inf


def _revision(timeline: Timeline, pod: PodLine) -> str | None:
    """A record may lack it. A Deployment's pod also has it in its name: NAME-REVISION-xxxxx."""
    subject = timeline.record.subject
    if "revision" in pod or not subject or subject["kind"] != "Deployment":
        return pod.get("revision")
    named = re.fullmatch(rf"{re.escape(subject['name'])}-(\w+)-\w{{5}}", pod["name"])
    return named[1] if named else None


def _start(timeline: Timeline, first_pod: float, last_end: float) -> float:
    """When the template changed, if the record shows that. Else when the first new pod came."""
    earliest = max(first_pod - _FIRST_POD_WITHIN_SECONDS, last_end, timeline.start)
    edits = (
        after["at"]
        for before, after in pairwise(timeline.record.targets)
        if before.get("template") != after.get("template") and earliest <= after["at"] <= first_pod + ORDER_SECONDS
    )
    return min(next(edits, first_pod), first_pod)
