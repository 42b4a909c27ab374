"""The record of a run: one JSON object a line, each with `type` and `at`. lines.py declares the lines."""

from __future__ import annotations

import contextlib
import gzip
import json
import os
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ..._errors import HostError, InputError
from . import lines as typed

FORMAT = 1
FILE_NAME = "record.ndjson"
# A stored record may have been compressed by gzip.
FILE_NAMES = (FILE_NAME, f"{FILE_NAME}.gz")
MAX_LINE_BYTES = 64 << 20

# Any line, before its type is known.
Line = dict[str, Any]


def record_in(directory: Path) -> Path | None:
    """The record's file in a run's folder, if it has one."""
    return next((directory / name for name in FILE_NAMES if (directory / name).exists()), None)


def stored_lines(path: Path) -> Iterator[bytes]:
    """The lines of a record's file. One that is too long is refused before it fills the memory."""
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, text in enumerate(iter(partial(file.readline, MAX_LINE_BYTES + 1), b""), 1):
            if len(text) > MAX_LINE_BYTES:
                raise InputError(f"Line {number} of {path} is longer than the limit of {MAX_LINE_BYTES >> 20} MiB.")
            yield text


class RecordWriter:
    """Appends lines to a record. Each reaches the file whole and at once, so a killed run keeps all that it saw."""

    def __init__(self, directory: Path, *, new: bool) -> None:
        self.path = directory / FILE_NAME
        try:
            directory.mkdir(parents=True, exist_ok=True)
            if new:
                self.path.touch(exist_ok=False)
            else:
                whole = self.path.read_bytes().rfind(b"\n") + 1
                with self.path.open("r+b") as file:
                    file.truncate(whole)
        except OSError as error:
            raise HostError(f"Cannot write the record {self.path}: {error.strerror}.") from error

    def write(self, *lines: Mapping[str, Any]) -> None:
        if not lines:
            return
        whole = None
        try:
            with self.path.open("a", encoding="utf-8") as file:
                whole = file.tell()
                file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
        except OSError as error:
            with contextlib.suppress(OSError):
                if whole:  # A later line must not be joined to half of one.
                    os.truncate(self.path, whole)
                elif whole == 0:
                    self.path.unlink()
            raise HostError(f"Cannot write the record {self.path}: {error.strerror}.") from error


class Record:
    """A record's lines by type, each list in the order in which it was written."""

    def __init__(self, lines: Iterable[Mapping[str, Any]]) -> None:
        self._by_type: dict[str, list[Any]] = defaultdict(list)
        for line in lines:
            self._by_type[line["type"]].append(line)

        self.header: typed.RunLine = self._by_type["run"][0]
        # A run that failed early, or was killed, may lack any of these.
        self.subject: typed.SubjectLine | None = self._only("subject")
        self.load_start: typed.LoadStartLine | None = self._only("load_start")
        self.load_end: typed.LoadEndLine | None = self._only("load_end")
        self.end: typed.EndLine | None = self._only("end")
        self.lifecycle: list[typed.LifecycleLine] = self._by_type["lifecycle"]
        self.host: list[typed.HostLine] = self._by_type["host"]

        self.targets: list[typed.TargetLine] = self._by_type["target"]
        self.hpas: list[typed.HpaLine] = self._by_type["hpa"]
        self.scaled_objects: list[typed.ScaledObjectLine] = self._by_type["scaled_object"]
        self.metrics: list[typed.MetricLine] = self._by_type["metric"]
        self.pods: list[typed.PodLine] = self._by_type["pod"]
        self.pod_events: list[typed.PodEventLine] = self._by_type["pod_event"]
        self.node_claims: list[typed.NodeClaimLine] = self._by_type["node_claim"]
        self.nodes: list[typed.NodeLine] = self._by_type["node"]
        self.lost: list[typed.LostLine] = self._by_type["lost"]
        self.synced: list[typed.SyncedLine] = self._by_type["synced"]
        self.usage: list[typed.UsageLine] = self._by_type["usage"]
        self.tail: list[typed.TailLine] = self._by_type["tail"]
        self.disruptions: list[typed.DisruptionLine] = self._by_type["disruption"]
        self.disruption_ends: list[typed.DisruptionEndLine] = self._by_type["disruption_end"]

        self.stages: list[typed.StageLine] = self._by_type["stage"]
        self.load: list[typed.LoadLine] = self._by_type["load"]
        self.workers: list[typed.WorkerLine] = self._by_type["worker"]
        self.late_workers: list[typed.WorkerLateLine] = self._by_type["worker_late"]
        self.lost_workers: list[typed.WorkerLostLine] = self._by_type["worker_lost"]
        self.worker_ends: list[typed.WorkerEndLine] = self._by_type["worker_end"]

    def _only(self, kind: str) -> Any:
        return self.last(kind) or None

    def __getitem__(self, kind: str) -> list[Line]:
        """The lines of any type, untyped. Prefer the attributes, whose keys mypy checks."""
        return self._by_type[kind]

    def last(self, kind: str) -> Line:
        """The last line of a type, untyped. It is empty if there is none."""
        return self[kind][-1] if self[kind] else {}

    @classmethod
    def read(cls, directory: Path) -> Record:
        """Read the record in a run's folder. A last line that was cut short, by a kill or a full disk, is left out."""
        path = directory / FILE_NAME
        try:
            path = record_in(directory) or path
            lines = list(_lines(stored_lines(path), path))
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise InputError(f"Cannot read the record {path}: it is damaged, or was not made by gzip.") from error
        except OSError as error:
            raise InputError(f"Cannot read the record {path}: {error.strerror}.") from error
        if not lines or lines[0]["type"] != "run":
            raise InputError(f"{path} does not begin with a run's settings.")
        return cls(_migrate(lines, path))


def _migrate(lines: list[Line], path: Path) -> list[Line]:
    """The lines in the current format. This is the only place that may know of another one.

    Format 1 is the first, so there is nothing to convert. A new optional key or type of line needs no new format.
    """
    found = lines[0].get("format")
    if found != FORMAT:
        raise InputError(f"{path} has format {found}, and this release reads {FORMAT}. Upgrade scalebench.kube.")
    return lines


def _lines(texts: Iterable[bytes], path: Path) -> Iterator[Line]:
    begun = False
    for number, text in enumerate(texts, 1):
        try:
            line = json.loads(text, object_pairs_hook=_sharing_keys)
        except (ValueError, RecursionError):
            line = None
        if isinstance(line, dict) and isinstance(line.get("type"), str) and isinstance(line.get("at"), int | float):
            if line["type"] == "run" and begun:
                raise InputError(
                    f"{path} holds more than one record: another begins at line {number}. Give each run its own folder."
                )
            begun = True
            yield line
        elif text.strip() and text.endswith(b"\n"):
            raise InputError(f"Line {number} of {path} is not a line of a record.")


def _sharing_keys(pairs: list[tuple[str, Any]]) -> Line:
    """A dictionary whose keys are interned. Each second names every pod again, which would be most of the memory."""
    return {sys.intern(key): value for key, value in pairs}
