"""The options that `evict` and `drain` share, and their checks. Standard library only."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from .._errors import InputError
from .._options import DURATION, WHOLE_DURATION

_MAX_CONCURRENCY = 100


@dataclass(frozen=True)
class Settings:
    """Each field is the module option of the same name."""

    timeout: float = 600
    grace_period: int | None = None
    wait: bool = True
    wait_for_replacements: bool = False
    skip_wait_for_delete_timeout: float | None = None
    ignore_do_not_disrupt: bool = False
    strict_order: bool = False
    disable_eviction: bool = False
    delete_after: float | None = None
    concurrency: int = 16
    backoff_initial: float = 0.1
    backoff_max: float = 10
    events: bool = True

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return cls(**{each.name: params[each.name] for each in fields(cls) if params[each.name] is not None})

    def __post_init__(self) -> None:
        for name in ("timeout", "delete_after", "backoff_initial", "backoff_max"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a number of seconds above 0, not {value:g}.")
        if not 0 <= (self.skip_wait_for_delete_timeout or 0) < math.inf:
            raise InputError("skip_wait_for_delete_timeout must be a number of seconds, or 0 to wait for every pod.")
        if self.backoff_initial > self.backoff_max:
            raise InputError(f"backoff_initial, {self.backoff_initial:g}, is above backoff_max, {self.backoff_max:g}.")
        if self.delete_after is not None and self.delete_after >= self.timeout:
            raise InputError(
                f"delete_after, {self.delete_after:g}, would never come: timeout is {self.timeout:g}. Raise timeout."
            )
        if not 1 <= self.concurrency <= _MAX_CONCURRENCY:
            raise InputError(f"concurrency must be from 1 to {_MAX_CONCURRENCY}, not {self.concurrency}.")
        if self.wait_for_replacements and not self.wait:
            raise InputError("wait_for_replacements needs wait to be true.")

    def backoff(self, attempts: int) -> float:
        """The pause after that many requests for one pod."""
        return min(self.backoff_initial * 2.0 ** min(attempts - 1, 100), self.backoff_max)


@dataclass(frozen=True)
class DrainSettings(Settings):
    namespace: str | None = None
    pod_selectors: Iterable[str] = ()
    force: bool = False
    ignore_daemonsets: bool = True
    delete_emptydir_data: bool = False
    node_concurrency: int = 3
    uncordon_on_failure: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.node_concurrency < 1:
            raise InputError(f"node_concurrency must be 1 or more, not {self.node_concurrency}.")


EVICTION_SPEC: dict[str, dict[str, Any]] = {
    "timeout": {**DURATION, "default": Settings.timeout},
    "grace_period": {**WHOLE_DURATION},
    "wait": {"type": "bool", "default": Settings.wait},
    "wait_for_replacements": {"type": "bool", "default": Settings.wait_for_replacements},
    "skip_wait_for_delete_timeout": {**DURATION},
    "ignore_do_not_disrupt": {"type": "bool", "default": Settings.ignore_do_not_disrupt},
    "strict_order": {"type": "bool", "default": Settings.strict_order},
    "disable_eviction": {"type": "bool", "default": Settings.disable_eviction},
    "delete_after": {**DURATION},
    "concurrency": {"type": "int", "default": Settings.concurrency},
    "backoff_initial": {**DURATION, "default": Settings.backoff_initial},
    "backoff_max": {**DURATION, "default": Settings.backoff_max},
    "events": {"type": "bool", "default": Settings.events},
}


def joined(option: str, selectors: Iterable[str] | None, *, blank_is_unset: bool = True) -> str:
    """Selectors that must all hold, as one. A blank among them is most likely a variable that was left empty."""
    parts = [(each or "").strip() for each in selectors or ()]
    if (any(parts) or not blank_is_unset) and not all(parts):
        raise InputError(f"{option} has an empty entry, which would select more than was meant. Remove it.")
    return ",".join(filter(None, parts))
