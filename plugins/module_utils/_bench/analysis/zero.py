"""The moments around a time at zero replicas: the first request, the end of the load, and KEDA's word on its work."""

from __future__ import annotations

from .curve import Curve
from .timeline import ROUNDING_SECONDS, Timeline

# KEDA writes its condition after it has scaled.
_STATUS_DELAY_SECONDS = 2


def first_request(timeline: Timeline, moment: float) -> float | None:
    """When the first request was due in the time at zero that lasts until `moment`."""
    *_, spell = timeline.wanted.pieces(timeline.start - ROUNDING_SECONDS, moment)
    if spell.value:
        return None
    due = (max(line["first_sent_at"], timeline.start) for line in timeline.record.load if "first_sent_at" in line)
    return min((at for at in due if spell.start <= at < moment), default=None)


def load_stopped(timeline: Timeline, load: Curve, moment: float) -> float | None:
    """Since when the planned load has been none, as of `moment`. None if there is load then, or never was any."""
    *earlier, last = load.pieces(timeline.start, min(moment, timeline.end))
    if last.value:
        return timeline.end if moment > timeline.end else None
    return last.start if earlier else None


def is_kedas(timeline: Timeline, at: float, before: int, after: int) -> bool:
    """Whether a move is one that KEDA makes: from zero with an active trigger, or to zero without one."""
    if not timeline.record.scaled_objects or (before and after):
        return False
    around = _active(timeline).pieces(at, at + _STATUS_DELAY_SECONDS)
    return any(bool(piece.value) == bool(after) for piece in around)


def inactive_since(timeline: Timeline, moment: float) -> float:
    """For a move to zero at that moment, when KEDA first found that the triggers had no work."""
    *_, last = _active(timeline).pieces(timeline.start, moment)
    return moment if last.value else last.start


def _active(timeline: Timeline) -> Curve:
    return Curve((line["at"], line["active"]) for line in timeline.record.scaled_objects)
