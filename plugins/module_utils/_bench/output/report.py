"""Makes a run's files from its record. Doing so again changes nothing."""

from __future__ import annotations

import contextlib
import fcntl
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._task import Task
from ..analysis.summary import Summary, summarise
from ..analysis.timeline import Timeline
from ..model.lines import LifecycleLine
from ..model.objective import Criteria
from ..model.record import FILE_NAME, Record, RecordWriter
from ..tune.advice import add_advice
from . import files, markdown, samples, summary_md
from .html import links
from .html.run_page import run_page
from .metadata import run_metadata
from .publish import Publisher, Row
from .samples import Sample


@dataclass(frozen=True)
class Report:
    summary: Summary
    samples: list[Row]
    written: files.Written


def report(
    directory: Path,
    lifecycle: Sequence[Mapping[str, Any]],
    task: Task,
    *,
    collapse_labels: bool,
    full_samples: bool = False,
    given: Criteria | None = None,
) -> Report:
    """Analyse the record in `directory`, and write the other files beside it.

    `lifecycle` holds times that became known only after the measurement. They join the record.
    """
    with _alone_with(directory) if lifecycle else contextlib.nullcontext():
        record = Record.read(directory)
        _add_lifecycle(record, directory, lifecycle, task)
    timeline = Timeline(record)
    summary = summarise(timeline, given)
    add_advice(timeline, summary, task)
    metadata = run_metadata(timeline, valid=summary["valid"])
    headline = list(samples.headline(timeline, summary))

    def details() -> Iterator[Sample]:  # Made anew for each use: those of a long run do not fit in memory.
        return chain(samples.series(timeline), samples.of_pods(timeline, summary), samples.of_nodes(timeline, summary))

    publisher = Publisher(record.header, metadata)
    own_keys = {key for sample in chain(headline, details()) for key in sample.metadata}
    verdict = summary_md.above_the_run(directory / files.SUMMARY_MD)
    contents: dict[str, files.Pieces] = {
        files.SUMMARY: lambda: [json.dumps(summary, indent=2), "\n"],
        files.SUMMARY_MD: lambda: [markdown.document([verdict, *summary_md.of_run(summary)])],
        files.JSON_SAMPLES: lambda: publisher.as_json(headline, details(), collapse_labels=collapse_labels),
        files.CSV_SAMPLES: lambda: publisher.as_csv(headline, details(), own_keys=own_keys),
        files.REPORT: lambda: [run_page(timeline, summary, metadata, links.to_comparison(directory / files.REPORT))],
    }
    written = files.write_files(directory, contents, task)
    return Report(summary, publisher.rows(headline, details() if full_samples else ()), written)


@contextlib.contextmanager
def _alone_with(directory: Path) -> Iterator[None]:
    """Lock the record, so that tasks on several hosts of a play do not each add the same times."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Reading it gives the better message, and some file systems have no locks.
            fcntl.flock(stack.enter_context((directory / FILE_NAME).open("rb")), fcntl.LOCK_EX)
        yield


def _add_lifecycle(record: Record, directory: Path, times: Sequence[Mapping[str, Any]], task: Task) -> None:
    """Add the times that the record lacks: in memory and, unless in check mode, to its file."""
    known = {(line["resource"], line["phase"]) for line in record.lifecycle}
    lines = [
        LifecycleLine(
            type="lifecycle",
            at=task.clock.now(),
            resource=each["resource"],
            phase=each["phase"],
            seconds=each["seconds"],
        )
        for each in times
        if (each["resource"], each["phase"]) not in known
    ]
    if lines and not (directory / FILE_NAME).exists():
        raise InputError(f"lifecycle cannot be added to the compressed record in {directory}. Unpack it with gunzip.")
    record.lifecycle.extend(lines)
    if lines and not task.check_mode:
        RecordWriter(directory, new=False).write(*lines)
