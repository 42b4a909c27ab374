"""Why a figure is missing: a code for programs, and a sentence for people. docs/figures.md lists the codes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TypedDict


class Code(StrEnum):
    """Users' playbooks branch on these, so a released code never changes. Sentences may."""

    # There was nothing to measure.
    NOT_APPLICABLE = auto()
    NEVER_LEFT_OBJECTIVE = auto()
    NO_LOAD = auto()
    NO_ANSWERS = auto()
    NO_SUCH_STAGE = auto()
    NOT_CALLED_FOR = auto()

    # It did not happen, or not in time.
    NO_READING = auto()
    NOT_SCALED = auto()
    POD_NOT_CREATED = auto()
    POD_NOT_SCHEDULED = auto()
    POD_NOT_STARTED = auto()
    POD_NOT_READY = auto()
    POD_NOT_SERVING = auto()
    NODE_NOT_READY = auto()
    SCALE_DOWN_UNFINISHED = auto()
    EVICTION_UNFINISHED = auto()
    NOT_REPLACED = auto()
    NOT_RECOVERED = auto()

    # It may have happened, and the record cannot tell when or why.
    RUN_ENDED = auto()
    WATCH_GAP = auto()
    NO_EVENT = auto()
    AMBIGUOUS_CAUSE = auto()
    POD_UNIDENTIFIED = auto()
    OUT_OF_ORDER = auto()
    CAPACITY_UNKNOWN = auto()


@dataclass(frozen=True)
class Reason:
    code: Code
    text: str  # A clause without a capital or a full stop, such as "no pod was created".


class Explained(TypedDict):
    """A part of summary.json that says why each of its null figures is null.

    Both are by the figure's key, or by the key of a group of figures that are missing together, such as `elasticity`.
    """

    reasons: dict[str, str]
    reason_codes: dict[str, str]
