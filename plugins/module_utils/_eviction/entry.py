"""One pod's way through the queue."""

from __future__ import annotations

from dataclasses import dataclass

from .answers import Answer, Kind, Removal
from .budgets import Budget
from .filters import Objection
from .pods import Pod


@dataclass(frozen=True)
class Attempt:
    """A request, and what was known when it was sent."""

    removal: Removal
    pod: Pod
    budget: Budget | None
    budget_version: str


@dataclass(eq=False)
class Entry:
    pod: Pod
    group: str  # Its node in a drain. Each group starts by itself and has its own tiers.
    generation: int = 0
    objection: Objection | None = None
    began_at: float | None = None
    attempts: int = 0
    attempt: Attempt | None = None
    answer: Answer | None = None  # To `attempt`.
    not_before: float = 0
    unconfirmed: tuple[Removal, float] | None = None
    removal: Removal | None = None
    removed_at: float | None = None
    gone_at: float | None = None
    done: bool = False
    _blocked_since: float | None = None
    _blocked_before: float = 0

    @property
    def in_flight(self) -> bool:
        return self.attempt is not None and self.answer is None

    @property
    def leaving(self) -> bool:
        return self.removal is not None or self.gone_at is not None or self.pod.terminating

    @property
    def failed(self) -> bool:
        return self.objection is not None and self.objection.outcome == "failed" and not self.leaving

    @property
    def blocked(self) -> bool:
        return self._blocked_since is not None

    def heard(self, *kinds: Kind) -> bool:
        return self.answer is not None and self.answer.kind in kinds

    def block(self, now: float) -> None:
        if self._blocked_since is None:
            self._blocked_since = now

    def unblock(self, now: float) -> None:
        self._blocked_before, self._blocked_since = self.blocked_seconds(now), None

    def blocked_seconds(self, now: float) -> float:
        return self._blocked_before + (0 if self._blocked_since is None else max(now - self._blocked_since, 0))
