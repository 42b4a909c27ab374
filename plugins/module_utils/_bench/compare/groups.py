"""Groups the runs that are repeats of each other, names the groups, and pairs each with its reference."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any

from ..model import words
from .identity import INTERFERENCE, is_detail, without
from .readings import Key, Reading
from .runs import Run

_MAX_LABEL_SETTINGS = 3
_MAX_LABEL_LENGTH = 60


@dataclass
class Group:
    settings: dict[str, Any]
    baseline: bool
    members: list[Run] = field(default_factory=list)  # Invalid ones too.
    name: str = ""  # A, B, ...
    label: str = ""
    reference: Group | None = None  # The group that it is compared with.

    @property
    def runs(self) -> list[Run]:
        """The valid members."""
        return [run for run in self.members if not run.problems]

    @property
    def interference(self) -> str | None:
        """What disturbed its runs, if anything did."""
        return self.settings.get(INTERFERENCE)

    @property
    def detailed(self) -> bool:
        return any(run.detailed for run in self.members)

    @property
    def keys(self) -> list[Key]:
        return list(dict.fromkeys(key for run in self.runs for key in run.readings))

    def readings(self, key: Key) -> list[Reading]:
        return [run.readings.get(key) or key.absent for run in self.runs]

    def values(self, key: Key) -> list[float | None]:
        return [reading.value for reading in self.readings(key)]


def grouped(runs: Iterable[Run], ignored: Sequence[str], *, baseline: bool) -> list[Group]:
    """Runs whose settings are equal, but for those that match a pattern in `ignored`. Disturbed groups come last."""
    groups: dict[str, Group] = {}
    for run in runs:
        if run.settings is not None:
            kept = without(run.settings, ignored)
            group = groups.setdefault(json.dumps(kept, sort_keys=True), Group(kept, baseline))
            group.members.append(run)
    return sorted(groups.values(), key=lambda group: group.interference is not None)


def differing(groups: Sequence[Group]) -> list[str]:
    """The names of the settings that are not the same in all groups."""
    names = dict.fromkeys(name for group in groups for name in group.settings)
    return [name for name in names if _differs(name, groups)]


def _differs(name: str, groups: Sequence[Group]) -> bool:
    """That an older record lacks a detail is no difference."""
    sides = [groups]
    if is_detail(name):
        sides = [[group for group in groups if group.detailed == detailed] for detailed in (False, True)]
    return any(not _agree(group, side[0], [name]) for side in sides for group in side)


def _agree(first: Group, second: Group, names: Iterable[str]) -> bool:
    return all(first.settings.get(name) == second.settings.get(name) for name in names)


def arrange(baselines: list[Group], candidates: list[Group]) -> list[Group]:
    """All groups, the baseline's first, each with its name, its label and its reference."""
    groups = baselines + candidates
    distinguishing = _distinguishing(groups)
    for index, group in enumerate(groups):
        group.name = _name(index)
        group.label = _label(group, distinguishing)
    if baselines:
        _pair_with_baseline(baselines, candidates)
    else:
        valid = [group for group in candidates if group.runs]
        for group in valid[1:]:
            group.reference = valid[0]
    return groups


def _name(index: int) -> str:
    """A to Z, then A2 to Z2, and so on."""
    lap, letter = divmod(index, len(ascii_uppercase))
    return f"{ascii_uppercase[letter]}{lap + 1}" if lap else ascii_uppercase[letter]


def _label(group: Group, names: list[str]) -> str:
    """Its values of these settings or, without any, its runs."""
    if not names:
        first, more = group.members[0].id, len(group.members) - 1
        return f"{first} and {more} more" if more else first
    label = ", ".join(f"{name}={words.setting(group.settings.get(name))}" for name in names[:_MAX_LABEL_SETTINGS])
    return label if len(label) <= _MAX_LABEL_LENGTH else label[: _MAX_LABEL_LENGTH - 1] + "…"


def _pair_with_baseline(baselines: list[Group], candidates: list[Group]) -> None:
    """Give each candidate its one counterpart. In a baseline that is a sweep, that has the same swept settings.

    A disturbed group is a counterpart only where there is no clean one.
    """
    names = [name for name in differing(baselines) if name != INTERFERENCE]
    names = _swept(names, baselines) or names
    for group in candidates:
        matches = [each for each in baselines if _agree(each, group, names)]
        matches = [each for each in matches if not each.interference] or matches
        group.reference = matches[0] if len(matches) == 1 else None


def _swept(names: list[str], groups: list[Group]) -> list[str]:
    """Those of the names that belong to a setting which a sweep varied."""
    swept = {name for group in groups for run in group.members for name in run.swept}
    return [name for name in names if any(name == each or name.startswith(f"{each}.") for each in swept)]


def _distinguishing(groups: list[Group]) -> list[str]:
    """A few of the differing settings that are enough to tell the groups apart, the swept ones first."""

    def distinct_groups(names: list[str]) -> int:
        return len({json.dumps([group.settings.get(name) for name in names]) for group in groups})

    candidates = differing(groups)
    chosen: list[str] = []
    disturbed = [name for name in candidates if name == INTERFERENCE]
    for name in dict.fromkeys(_swept(candidates, groups) + disturbed + candidates):
        if distinct_groups([*chosen, name]) > distinct_groups(chosen):
            chosen.append(name)
    return chosen
