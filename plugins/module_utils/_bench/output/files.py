"""Writes result files piece by piece, and only those whose content is new."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..._errors import HostError
from ..._files import holds, write_atomically
from ..._task import Task

SUMMARY = "summary.json"
SUMMARY_MD = "summary.md"
VERDICT = "verdict.json"
JSON_SAMPLES = "perfkitbenchmarker_results.json"
CSV_SAMPLES = "samples.csv"
REPORT = "report.html"
OPERATIONS = "cluster_operations.json"
COMPARISON = "comparison.json"
JUNIT = "junit.xml"
COMPARISON_PAGE = "comparison.html"
COMPARISON_MD = "comparison.md"
TUNE = "tune.json"
TUNE_PAGE = "tune.html"
PATCH = "hpa-patch.yaml"

# Makes a file's text when it is needed, since a long run's files do not fit in memory together.
Pieces = Callable[[], Iterable[str]]


@dataclass(frozen=True)
class Written:
    paths: list[str]  # Of all the files.
    changed: list[str]  # The names of those that were written, or in check mode would be.

    @property
    def diff(self) -> list[dict[str, str]]:
        """For Ansible's diff mode."""
        return [{"prepared": f"writes {name}"} for name in self.changed]


def write_files(directory: Path, contents: Mapping[str, Pieces], task: Task) -> Written:
    changed = []
    for name, pieces in contents.items():
        task.stop_if_cancelled()
        if _write(directory / name, pieces(), check_mode=task.check_mode):
            changed.append(name)
    return Written([str(directory / name) for name in contents], changed)


def _write(path: Path, pieces: Iterable[str], *, check_mode: bool) -> bool:
    """Whether the file changes."""
    encoded = (piece.encode(errors="backslashreplace") for piece in pieces)
    try:
        return not holds(path, encoded) if check_mode else write_atomically(path, encoded)
    except OSError as error:
        raise HostError(
            f"Cannot write {path}: {error.strerror}. The record is unharmed, and the file can be made again from it."
        ) from error
