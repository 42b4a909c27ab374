"""Finds stored runs, and analyses them again from their records."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._task import Task
from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..analysis.tracks import Track, Tracks
from ..model.objective import Criteria
from ..model.record import FILE_NAME, FILE_NAMES, Record, record_in
from .identity import identity_of
from .readings import Key, Reading, readings

_TRACK_POINTS = 300


@dataclass(frozen=True)
class Run:
    """What a comparison keeps of a run. The records of a long series would not fit in memory."""

    id: str
    directory: Path
    began: float
    problems: list[str]  # Why it is invalid.
    settings: dict[str, Any] | None = None  # Its identity. None if the record cannot be read.
    detailed: bool = False  # Whether its record has an `identity`.
    swept: tuple[str, ...] = ()  # The names of the settings that its series varied.
    few_requests: bool = False  # Whether it has that finding.
    duration: float = 0  # Of its load, in seconds.
    prices: dict[str, Any] | None = None
    readings: dict[Key, Reading] = field(default_factory=dict)
    tracks: dict[str, Track] = field(default_factory=dict)

    @property
    def key(self) -> tuple[str, float]:
        """The same for every copy of the run."""
        return self.id, self.began


def read_all(paths: Iterable[str], option: str, given: Criteria | None, task: Task) -> list[Run]:
    """The runs in the order of the paths, and within a folder in order of time. One that is named twice counts once."""
    all_folders = [folders_of(path, option) for path in paths]  # A wrong path fails before any analysis.
    runs: dict[tuple[str, float], Run] = {}
    for folders in all_folders:
        found = [_read(folder, given, task) for folder in folders]
        for run in sorted(found, key=lambda run: run.began):
            runs.setdefault(run.key, run)
    return list(runs.values())


def folders_of(path: str, option: str) -> list[Path]:
    """The run in a folder, or else the runs one or two levels below it."""
    top = Path(path).expanduser().absolute()
    try:
        if top.name in FILE_NAMES and top.is_file():
            return [top.parent]
        if not top.is_dir():
            raise InputError(f"{option} names {path}, which is not a folder. Give the folder of a run or a series.")
        if record_in(top):
            return [top]
        patterns = [f"{depth}/{name}" for depth in ("*", "*/*") for name in FILE_NAMES]
        found = sorted({each.parent for pattern in patterns for each in top.glob(pattern)})
    except OSError as error:
        raise InputError(f"{option} names {path}, which cannot be read: {error.strerror}.") from error
    if not found:
        raise InputError(f"{option} names {path}, where there is no run: neither it nor its folders have {FILE_NAME}.")
    return found


def _read(directory: Path, given: Criteria | None, task: Task) -> Run:
    task.waiting(f"Analysing {directory}")
    try:
        record = Record.read(directory)
    except InputError as error:
        return Run(str(directory), directory, began=0, problems=[str(error)])
    timeline = Timeline(record)
    summary = summarise(timeline, given)
    tracks = Tracks(timeline, _TRACK_POINTS)
    return Run(
        id=record.header["run_id"],
        directory=directory,
        began=record.header["at"],
        problems=summary["invalid_reasons"],
        settings=identity_of(timeline, summary),
        detailed="identity" in record.header,
        swept=tuple(record.header["settings"].get("variant") or ()),
        few_requests=any(finding["kind"] == "few_requests" for finding in summary["findings"]),
        duration=summary["duration_s"],
        prices=summary["cost"]["prices"],
        readings=readings(summary),
        tracks={"ready": tracks.ready(), "p95": tracks.latency(95)},
    )
