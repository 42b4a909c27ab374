"""Makes a run's files from its record. Doing so again changes nothing."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ..._task import Task
from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..model.objective import Criteria
from ..model.record import Record, RecordWriter
from . import samples
from .files import write
from .html.run_page import run_page
from .publish import Publisher, Row
from .samples import Sample


@dataclass(frozen=True)
class Report:
    summary: dict[str, Any]
    samples: list[Row]
    files: list[str]
    rewritten: list[str]


def report(
    directory: Path,
    lifecycle: Sequence[Mapping[str, Any]],
    task: Task,
    *,
    collapse_labels: bool,
    full_samples: bool = False,
    given: Criteria | None = None,
) -> Report:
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
    summary = summarise(timeline, given)
    metadata = samples.run_metadata(timeline, summary)
    headline = list(samples.headline(timeline, summary))

    def details() -> Iterator[Sample]:  # Made anew for each use: those of a long run do not fit in memory.
        return chain(samples.series(timeline), samples.of_pods(timeline, summary))

    publisher = Publisher(record.header, metadata)
    keys = {key for sample in chain(headline, details()) for key in sample.metadata}
    contents: dict[str, Callable[[], Iterable[str]]] = {
        "summary.json": lambda: [json.dumps(summary, indent=2), "\n"],
        "perfkitbenchmarker_results.json": lambda: publisher.as_json(
            headline, details(), collapse_labels=collapse_labels
        ),
        "samples.csv": lambda: publisher.as_csv(headline, details(), own_keys=keys),
        "report.html": lambda: [run_page(timeline, summary, metadata)],
    }
    rewritten = []
    for name, pieces in contents.items():
        task.stop_if_cancelled()
        if write(directory / name, pieces(), check_mode=task.check_mode):
            rewritten.append(name)
    returned = publisher.rows(headline, details() if full_samples else ())
    return Report(summary, returned, [str(directory / name) for name in contents], rewritten)
