"""Finds stored runs, analyses them again, and groups those whose settings are equal."""

from __future__ import annotations

import fnmatch
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._task import Task
from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..analysis.tracks import Track, Tracks
from ..model import words
from ..model.figures import Key, Reading, readings
from ..model.objective import Criteria
from ..model.record import FILE_NAME, Record
from .identity import identity_of

_LABEL_SETTINGS, _LABEL_LENGTH = 3, 60


@dataclass(frozen=True)
class Run:
    id: str
    directory: Path
    began: float
    problems: list[str]
    settings: dict[str, Any] | None = None  # None if the record cannot be read.
    swept: tuple[str, ...] = ()
    readings: dict[Key, Reading] = field(default_factory=dict)
    tracks: dict[str, Track] = field(default_factory=dict)


@dataclass
class Group:
    settings: dict[str, Any]
    baseline: bool
    members: list[Run] = field(default_factory=list)
    name: str = ""
    label: str = ""
    reference: Group | None = None

    @property
    def runs(self) -> list[Run]:
        return [run for run in self.members if not run.problems]

    @property
    def keys(self) -> list[Key]:
        return list(dict.fromkeys(key for run in self.runs for key in run.readings))

    def readings(self, key: Key) -> list[Reading]:
        return [run.readings.get(key) or Reading(None, "the run has no such stage", "") for run in self.runs]

    def values(self, key: Key) -> list[float | None]:
        return [reading.value for reading in self.readings(key)]


def folders(path: str, option: str) -> list[Path]:
    """The run in a folder, or else the runs one or two levels below it."""
    top = Path(path).expanduser().absolute()
    try:
        if top.name == FILE_NAME and top.is_file():
            return [top.parent]
        if not top.is_dir():
            raise InputError(f"{option} names {path}, which is not a folder. Give the folder of a run or a series.")
        if (top / FILE_NAME).exists():
            return [top]
        found = sorted(each.parent for depth in ("*", "*/*") for each in top.glob(f"{depth}/{FILE_NAME}"))
    except OSError as error:
        raise InputError(f"{option} names {path}, which cannot be read: {error.strerror}.") from error
    if not found:
        raise InputError(f"{option} names {path}, where there is no run: neither it nor its folders have {FILE_NAME}.")
    return found


def read_all(paths: Iterable[str], option: str, given: Criteria | None, task: Task) -> list[Run]:
    """In the order given, and within a folder in the order of time. A run that is named twice counts once."""
    runs: dict[tuple[str, float], Run] = {}
    for found in [folders(path, option) for path in paths]:
        for run in sorted((_read(directory, given, task) for directory in found), key=lambda run: run.began):
            runs.setdefault((run.id, run.began), run)
    return list(runs.values())


def _read(directory: Path, given: Criteria | None, task: Task) -> Run:
    task.waiting(f"Analysing {directory}")
    try:
        record = Record.read(directory)
    except InputError as error:
        return Run(str(directory), directory, 0, [str(error)])
    timeline, header = Timeline(record), record.header
    summary = summarise(timeline, given)
    tracks = Tracks(timeline, points=300)
    return Run(
        header["run_id"],
        directory,
        header["at"],
        summary["invalid_reasons"],
        identity_of(timeline, summary),
        tuple(header["settings"].get("variant") or ()),
        readings(summary),
        {"ready": tracks.ready(), "p95": tracks.latency(95)},
    )


def grouped(runs: Iterable[Run], ignored: Sequence[str], *, baseline: bool) -> list[Group]:
    groups: dict[str, Group] = {}
    patterns = [each for pattern in ignored for each in (pattern, f"{pattern}.*")]
    for run in runs:
        if run.settings is not None:
            kept = {k: v for k, v in run.settings.items() if not any(fnmatch.fnmatchcase(k, p) for p in patterns)}
            groups.setdefault(json.dumps(kept, sort_keys=True), Group(kept, baseline)).members.append(run)
    return list(groups.values())


def differing(groups: Sequence[Group]) -> list[str]:
    names = dict.fromkeys(name for group in groups for name in group.settings)
    return [name for name in names if any(g.settings.get(name) != groups[0].settings.get(name) for g in groups)]


def arrange(baselines: list[Group], groups: list[Group]) -> list[Group]:
    """Names the groups, and gives each the one that it is compared with."""
    everyone = baselines + groups
    names = _telling(everyone)
    for index, group in enumerate(everyone):
        group.name = chr(ord("A") + index % 26) + (str(index // 26 + 1) if index >= 26 else "")
        label = ", ".join(f"{name}={words.setting(group.settings.get(name))}" for name in names[:_LABEL_SETTINGS])
        label = label if len(label) <= _LABEL_LENGTH else label[: _LABEL_LENGTH - 1] + "…"
        first, more = group.members[0].id, len(group.members) - 1
        group.label = label or (f"{first} and {more} more" if more else first)
    # A baseline that is a sweep holds one counterpart for each group.
    swept = {name for group in baselines for run in group.members for name in run.swept}
    apart = differing(baselines)
    apart = [name for name in apart if name.split(".")[0] in swept] or apart
    for group in groups:
        matches = [b for b in baselines if all(b.settings.get(name) == group.settings.get(name) for name in apart)]
        if baselines:
            group.reference = matches[0] if len(matches) == 1 else None
        elif group.runs and group is not (first_valid := next(each for each in groups if each.runs)):
            group.reference = first_valid
    return everyone


def _telling(groups: list[Group]) -> list[str]:
    """The fewest of the differing settings that tell the groups apart, the swept ones first."""
    swept = {name for group in groups for run in group.members for name in run.swept}
    names: list[str] = []

    def kinds(among: list[str]) -> int:
        return len({json.dumps([group.settings.get(name) for name in among]) for group in groups})

    for name in sorted(differing(groups), key=lambda name: name.split(".")[0] not in swept):
        if kinds([*names, name]) > kinds(names):
            names.append(name)
    return names
