"""Which tiers of pods may leave now. Does no I/O.

A tier normally waits until the one before it is gone. But some storage operators open a pod's budget only once a
critical pod has left the node. So a tier that has been stuck for a while lets the later ones pass, except that a
DaemonSet's pods never pass other pods, which may need their network or volumes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .entry import Entry
from .options import Settings

STUCK_SECONDS = 20


class Order:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Both by group and tier.
        self._stuck_since: dict[tuple[str, int], float] = {}
        self._passable: set[tuple[str, int]] = set()

    def admitted(self, entries: Iterable[Entry], now: float) -> set[tuple[str, int]]:
        """The groups and tiers whose turn it is, given the pods that are left."""
        groups: dict[str, dict[int, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        for entry in entries:
            groups[entry.group][entry.pod.tier].append(entry)
        return {(group, tier) for group, tiers in groups.items() for tier in self._turns(group, tiers, now)}

    def _turns(self, group: str, tiers: dict[int, list[Entry]], now: float) -> list[int]:
        front, *later = sorted(tiers)
        if not later or self._settings.strict_order or not self._may_pass((group, front), tiers[front], now):
            return [front]
        daemons = {tier for tier, entries in tiers.items() if entries[0].pod.daemon}
        if daemons == tiers.keys():
            return [front, *later]
        return [front, *(tier for tier in later if tier not in daemons)]

    def _may_pass(self, key: tuple[str, int], entries: list[Entry], now: float) -> bool:
        if not all(self._stuck(entry, now) for entry in entries):
            self._stuck_since.pop(key, None)
        elif now - self._stuck_since.setdefault(key, now) >= STUCK_SECONDS:
            self._passable.add(key)
        return key in self._passable

    def _stuck(self, entry: Entry, now: float) -> bool:
        """Whether the pod waits for somebody else. One that is shutting down, or asks not to be disrupted, does not."""
        pod = entry.pod
        if entry.leaving:
            return pod.deletion_at is not None and now > pod.deletion_at
        if pod.protected(now) and not self._settings.ignore_do_not_disrupt:
            return False
        return entry.blocked and not entry.failed
