"""The times in which a watch was disconnected, and what each of them may have done to the record.

A watch that resumes gets every change that it missed, in order. Only the stamps of those changes are late:

                     lost         synced
    connected  _______|            |___________________
    happened       a        b  c                d
    stamped        a                b c         d           a and d are exact, and so is the time from a to d
                                   |<->| the replay

A watch that has to list again sees only the state at the gap's end, so anything may have happened within it.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter

from ..model.lines import LostLine, Source
from ..model.record import Line, Record

# What a watch missed arrives within this time after it has reconnected. A quick reconnection has a quick replay.
_MAX_REPLAY_SECONDS = 1
_MIN_REPLAY_SECONDS = 0.1
_BRIEF_SECONDS = 2
# A change that is this much late is as exact as any other.
_NEGLIGIBLE_SECONDS = 0.05
_at = itemgetter("at")


@dataclass(frozen=True)
class Gap:
    """A time in which one watch was disconnected. If it never reconnected, `end` is infinite."""

    source: Source
    start: float
    end: float
    reason: str
    resumed: bool = False  # No change was lost.
    delayed: bool = False  # Some change came with the replay, and may be noticeably late.

    @property
    def is_brief_pause(self) -> bool:
        """Whether it delayed changes too little to matter in a sum over the whole load."""
        return self.resumed and self.end - self.start <= _BRIEF_SECONDS

    def spoils(self, start: float, end: float) -> bool:
        """Whether it may have changed a figure that runs between these moments."""
        if not self.resumed:
            return self.start < end and start < self.end + _MAX_REPLAY_SECONDS
        replay_end = _replay_end(self.start, self.end)
        return self.delayed and any(self.start < moment < replay_end for moment in (start, end))


def _replay_end(lost: float, synced: float) -> float:
    return synced + min(max(synced - lost, _MIN_REPLAY_SECONDS), _MAX_REPLAY_SECONDS)


def find_gaps(record: Record, source: Source) -> Iterator[Gap]:
    connections = [line for line in record.synced if line["source"] == source]
    if not connections:
        yield Gap(source, record.header["at"], math.inf, "The watch never connected.")
    losses = [line for line in record.lost if line["source"] == source]
    losses_by_connection: dict[int, list[LostLine]] = {}
    for loss in losses:
        losses_by_connection.setdefault(bisect_right(connections, loss["at"], key=_at), []).append(loss)

    for index, causes in losses_by_connection.items():
        start, reason = causes[0]["at"], " Then: ".join(cause["reason"] for cause in causes)
        if index == len(connections):
            yield Gap(source, start, math.inf, reason)
            continue
        end = connections[index]["at"]
        replay = _between(record[source], start, _replay_end(start, end))
        # An older record does not say. A list that found a change shows there, and a brief gap hides no other.
        seems_resumed = end - start <= _BRIEF_SECONDS and not any(line.get("listed") for line in replay)
        # A server that no longer has the missed changes accepts the watch, and then ends it with a 410.
        following = losses_by_connection.get(index + 1)
        held = following is None or following[0]["at"] > end + _MAX_REPLAY_SECONDS
        resumed = connections[index].get("resumed", seems_resumed) and held
        delayed = bool(replay) and end - start > _NEGLIGIBLE_SECONDS
        yield Gap(source, start, end, reason, resumed, delayed)


def _between(lines: Sequence[Line], start: float, end: float) -> Sequence[Line]:
    """The lines after `start` and before `end`."""
    return lines[bisect_right(lines, start, key=_at) : bisect_left(lines, end, key=_at)]
