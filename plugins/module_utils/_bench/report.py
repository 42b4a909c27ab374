"""Makes a run's files from its record. Doing so again changes nothing."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import HostError
from .._task import Task
from .analysis import samples
from .analysis.summary import summarise
from .analysis.timeline import Timeline
from .publish import Row, as_csv, as_json, rows
from .record import Record, RecordWriter


@dataclass(frozen=True)
class Report:
    summary: dict[str, Any]
    headline: list[Row]
    series: list[Row]
    files: list[str]
    rewritten: list[str]


def report(directory: Path, lifecycle: Sequence[Mapping[str, Any]], task: Task, *, collapse_labels: bool) -> Report:
    """`lifecycle` holds times that became known only after the measurement. They join the record."""
    record = Record.read(directory)
    known = {(line["resource"], line["phase"]) for line in record["lifecycle"]}
    news = [
        {"type": "lifecycle", "at": task.clock.now(), **each}
        for each in lifecycle
        if (each["resource"], each["phase"]) not in known
    ]
    record["lifecycle"].extend(news)
    if news and not task.check_mode:
        RecordWriter(directory, new=False).write(*news)

    timeline = Timeline(record)
    summary = summarise(timeline)
    metadata = samples.run_metadata(timeline, summary)
    headline = rows(samples.headline(timeline, summary), record.header, metadata)
    series = rows(samples.series(timeline), record.header, metadata)
    contents = {
        "summary.json": json.dumps(summary, indent=2) + "\n",
        "perfkitbenchmarker_results.json": as_json(headline + series, collapse_labels=collapse_labels),
        "samples.csv": as_csv(headline + series),
    }
    rewritten = [name for name, text in contents.items() if _write(directory / name, text.encode(), task.check_mode)]
    return Report(summary, headline, series, [str(directory / name) for name in contents], rewritten)


def _write(path: Path, content: bytes, check_mode: bool) -> bool:
    partial = path.with_name(f".{path.name}.part")
    try:
        if path.exists() and path.read_bytes() == content:
            return False
        if not check_mode:
            partial.write_bytes(content)
            partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise HostError(f"Cannot write {path}: {error.strerror}. The record is unharmed.") from error
    return True
