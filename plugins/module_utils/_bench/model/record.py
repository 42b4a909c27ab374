"""The record of a run: one JSON object a line, each with `type` and `at`. docs/results.md gives the format."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..._errors import HostError, InputError

FORMAT = 1
FILE_NAME = "record.ndjson"

Line = dict[str, Any]


class RecordWriter:
    """Each line reaches the file whole and at once, so a killed run keeps all that it saw."""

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
    def __init__(self, lines: Iterable[Line]) -> None:
        self._by_type: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            self._by_type[line["type"]].append(line)
        self.header = self._by_type["run"][0]

    def __getitem__(self, kind: str) -> list[Line]:
        return self._by_type[kind]

    def last(self, kind: str) -> Line:
        return self[kind][-1] if self[kind] else {}

    @classmethod
    def read(cls, directory: Path) -> Record:
        """A last line that was cut short, by a kill or a full disk, is left out."""
        path = directory / FILE_NAME
        try:
            with path.open("rb") as file:
                lines = list(_lines(file, path))
        except OSError as error:
            raise InputError(f"Cannot read the record {path}: {error.strerror}.") from error
        if not lines or lines[0]["type"] != "run":
            raise InputError(f"{path} does not begin with a run's settings.")
        if lines[0].get("format") != FORMAT:
            raise InputError(
                f"{path} has format {lines[0].get('format')}, and this release reads {FORMAT}. Upgrade it."
            )
        return cls(lines)


def _lines(texts: Iterable[bytes], path: Path) -> Iterator[Line]:
    for number, text in enumerate(texts, 1):
        try:
            line = json.loads(text, object_pairs_hook=_sharing_keys)
        except ValueError:
            line = None
        if isinstance(line, dict) and {"type", "at"} <= line.keys():
            yield line
        elif text.strip() and text.endswith(b"\n"):
            raise InputError(f"Line {number} of {path} is not a line of a record.")


def _sharing_keys(pairs: list[tuple[str, Any]]) -> Line:
    """Each second names every pod again, and those names would be most of a long record's memory."""
    return {sys.intern(key): value for key, value in pairs}
