"""A figure is a number, or None with a reason."""

from __future__ import annotations

from collections.abc import Callable

from ..model.reasons import Code, Explained, Reason


class MissingError(Exception):
    """Raised by a function that computes a figure, if the figure has no value."""

    def __init__(self, code: Code, text: str) -> None:
        super().__init__(text)
        self.reason = Reason(code, text)


class Reasons:
    """Collects why the figures of one part of the summary are missing."""

    def __init__(self) -> None:
        self._by_key: dict[str, Reason] = {}

    def add(self, key: str, reason: Reason) -> None:
        self._by_key[key] = reason

    def figure(self, key: str, compute: Callable[[], float]) -> float | None:
        """The figure, rounded. If it is missing, the reason is kept under `key`."""
        try:
            return round(compute(), 3)
        except MissingError as missing:
            self.add(key, missing.reason)
            return None

    def __getitem__(self, key: str) -> Reason:
        return self._by_key[key]

    def explained(self) -> Explained:
        return {
            "reasons": {key: reason.text for key, reason in self._by_key.items()},
            "reason_codes": {key: reason.code.value for key, reason in self._by_key.items()},
        }
