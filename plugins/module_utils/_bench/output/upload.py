"""Takes a run's or a series' files to a bucket, and its samples to BigQuery. Doing so again changes nothing."""

from __future__ import annotations

import gzip
import io
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..._errors import CancelledError, HostError, InputError, ScalebenchError
from ..._google.client import Client
from ..._google.results.archive import Folder
from ..._google.results.bigquery import Table, TableName
from ..model.record import FILE_NAME, FILE_NAMES, record_in, stored_lines
from . import files
from .publish import as_labels

# The record goes first, since all else can be made from it. Whatever else lies in the folder stays here.
_RUN_FILES = (
    *FILE_NAMES,
    *(files.SUMMARY, files.SUMMARY_MD, files.REPORT, files.JSON_SAMPLES, files.CSV_SAMPLES, files.OPERATIONS),
)
_COMPARISON_FILES = (files.COMPARISON, files.COMPARISON_PAGE, files.COMPARISON_MD, files.JUNIT)
_TUNE_FILES = (files.TUNE, files.TUNE_PAGE, files.PATCH)
_VERDICT_FILES = (files.SUMMARY_MD, files.VERDICT)

_WRITTEN = dict.fromkeys(("test", "product_name", "owner", "labels", "metric", "unit"), "STRING") | {
    "value": "FLOAT",
    "timestamp": "FLOAT",
    "official": "BOOLEAN",
    "run_uri": "STRING",
    "sample_uri": "STRING",
}
# PerfKitBenchmarker's table has three columns more, which its own runs may fill.
_COLUMNS = _WRITTEN | dict.fromkeys(("test_version", "product_version", "log_uri"), "STRING")


@dataclass(frozen=True)
class Places:
    folder: Folder | None
    table: TableName | None

    @classmethod
    def parse(cls, given: Mapping[str, Any], prefix: str = "") -> Places:
        bucket, table = ((given[name] or "").strip() for name in ("bucket", "bigquery_table"))
        return cls(
            Folder.parse(bucket, f"{prefix}bucket") if bucket else None,
            TableName.parse(table, f"{prefix}bigquery_table") if table else None,
        )


@dataclass
class Outcome:
    """What has been stored. It is filled as the work goes, so that a failure can say how far it came."""

    url: str | None = None
    table: str | None = None
    uploaded: list[str] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)


def check(client: Client, top: Path, places: Places, outcome: Outcome) -> None:
    """Fail unless a run whose folder will be `top` can be stored in these places."""
    if places.folder:
        folder = places.folder.inside(top.name)
        folder.check(client)
        if folder.names(client):
            raise InputError(f"{folder} already holds results. Choose another run id, or another folder of the bucket.")
        outcome.url = str(folder)
    if places.table:
        table = Table(client, places.table, _COLUMNS, set(_WRITTEN))
        table.check()
        outcome.table = table.name


def upload(client: Client, top: Path, places: Places, outcome: Outcome) -> None:
    """Store the run or series in `top`. Trouble with one place does not keep the results from the other."""
    runs = [top] if record_in(top) else sorted(filter(record_in, top.glob("*/")))
    if not runs:
        raise InputError(f"run_dir names {top}, where there is no run: neither it nor its folders have {FILE_NAME}.")
    jobs: list[Callable[[], None]] = []
    if places.folder:
        jobs.append(partial(_store, client, top, runs, places.folder.inside(top.name), outcome))
    if places.table:
        jobs.append(partial(_load, client, runs, places.table, outcome))
    errors: list[ScalebenchError] = []
    for job in jobs:
        try:
            job()
        except CancelledError:
            raise
        except ScalebenchError as error:
            errors.append(error)
        except OSError as error:
            errors.append(HostError(f"Cannot read {error.filename}: {error.strerror}."))
    if errors:
        errors[0].args = (" ".join(dict.fromkeys(map(str, errors))),)
        raise errors[0]


def _store(client: Client, top: Path, runs: list[Path], folder: Folder, outcome: Outcome) -> None:
    paths = [run / name for run in runs for name in _RUN_FILES]
    paths += (top / name for name in (*_COMPARISON_FILES, *_TUNE_FILES, *_VERDICT_FILES))
    local = {path.relative_to(top).as_posix(): path for path in paths if path.is_file()}
    folder.check(client)
    stored = folder.names(client)
    if _holds_another_run(client, folder, stored, local):
        raise InputError(f"{folder} holds another run of the same name. Choose another folder of the bucket.")
    for number, (name, path) in enumerate(local.items(), 1):
        client.task.waiting(f"Uploading to {folder}: file {number} of {len(local)}")
        if name in stored and folder.holds(client, name, path):
            continue
        if not client.task.check_mode:
            folder.put(client, name, path)
        outcome.uploaded.append(name)
    outcome.url = str(folder)


def _holds_another_run(client: Client, folder: Folder, stored: Iterable[str], local: Mapping[str, Path]) -> bool:
    """Whether the folder has records, and either none is ours or one of them begins otherwise than ours."""
    records = [name for name in stored if name.rpartition("/")[2] in FILE_NAMES]
    shared = [name for name in records if name in local]
    if records and not shared:
        return True
    return not all(_is_same_run(client, folder, name, local[name]) for name in shared)


def _is_same_run(client: Client, folder: Folder, name: str, record: Path) -> bool:
    """A plain record may have grown since it was stored. A compressed one does not."""
    if record.name == FILE_NAME:
        return folder.begins_with(client, name, _header(record))
    return folder.holds(client, name, record)


def _load(client: Client, runs: list[Path], name: TableName, outcome: Outcome) -> None:
    table = Table(client, name, _COLUMNS, set(_WRITTEN))
    without_samples = []
    for run in runs:
        samples = run / files.JSON_SAMPLES
        if not samples.is_file():
            without_samples.append(run)
            continue
        client.task.waiting(f"Loading the samples of {run.name} into {table.name}")
        if table.load(
            _header(record_in(run) or run / FILE_NAME), f"the samples of {run.name}", partial(_rows, samples)
        ):
            outcome.loaded.append(run.name)
    if without_samples:
        raise InputError(
            f"{without_samples[0]} has no {files.JSON_SAMPLES}, so its samples are not in BigQuery. "
            "hpa_report makes it."
        )
    outcome.table = table.name


def _header(record: Path) -> bytes:
    """The record's first line, which identifies a run: it holds its id and start, and never changes."""
    return next(stored_lines(record), b"").strip() or b"{"


def _rows(samples: Path) -> bytes:
    """The table's rows, with metadata as `labels`. They are compressed, so that a day's samples fit in memory."""
    packed = io.BytesIO()
    with samples.open(encoding="utf-8-sig", errors="replace") as lines, gzip.open(packed, "wt", 6) as out:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
                row["labels"] = row["labels"] if "labels" in row else as_labels(row["metadata"])
                out.write(json.dumps({name: row[name] for name in _WRITTEN}) + "\n")
            except (ValueError, TypeError, KeyError, AttributeError):
                raise InputError(f"Line {number} of {samples} is no sample. hpa_report makes the file anew.") from None
    return packed.getvalue()
