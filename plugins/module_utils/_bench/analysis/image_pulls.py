"""How long each pod's images took to pull, from its kubelet's events."""

from __future__ import annotations

from collections import defaultdict

from ..model.lines import PodEventLine
from ..model.reasons import Code
from ..model.record import Record
from .missing import MissingError
from .pods import Life


class ImagePulls:
    def __init__(self, record: Record) -> None:
        # Each container's first event of either reason, by the pod's uid. A later one is of a retry or a restart.
        self._events: dict[str, dict[tuple[str, str], PodEventLine]] = defaultdict(dict)
        for line in record.pod_events:
            if "container" in line:
                self._events[line["uid"]].setdefault((line["container"], line["reason"]), line)

    def has_pulled(self, life: Life) -> bool:
        return any(reason == "Pulling" for _, reason in self._events.get(life.uid, ()))

    def seconds(self, life: Life) -> float:
        """The sum over its containers, which pull one after another. It is 0 if the node had the images."""
        life.require("started")
        events = self._events.get(life.uid)
        if not events:
            raise MissingError(Code.NO_EVENT, "the record has no event of the pod's images")
        if any(line.get("late") for line in events.values()):
            raise MissingError(Code.WATCH_GAP, "the watch of the events was disconnected")
        total = 0.0
        for (container, reason), began in events.items():
            if reason == "Pulling":
                if not (ended := events.get((container, "Pulled"))):
                    raise MissingError(Code.NO_EVENT, "no event tells when the pull ended")
                total += max(ended["at"] - began["at"], 0)
        return total
