"""Samples in PerfKitBenchmarker's JSON and CSV forms."""

from __future__ import annotations

import csv
import functools
import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from .analysis.samples import Sample

_COLUMNS = (
    "timestamp",
    "test",
    "metric",
    "value",
    "unit",
    "product_name",
    "official",
    "owner",
    "run_uri",
    "sample_uri",
)
_KEPT = 64
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")

Row = dict[str, Any]


def rows(samples: Iterable[Sample], header: Mapping[str, Any], metadata: Mapping[str, Any]) -> Iterator[Row]:
    """A sample's id follows from the run and the sample, so publishing again gives the same files.

    Rows whose metadata is equal share one object, which lets the writers prepare its text once.
    """
    run = uuid.uuid5(uuid.NAMESPACE_OID, f"{header['run_id']} {header['at']}")
    merged = functools.lru_cache(_KEPT)(lambda own: {**metadata, **dict(own)})
    for number, sample in enumerate(samples):
        yield {
            "metric": sample.metric,
            "value": float(sample.value),
            "unit": sample.unit,
            "timestamp": round(sample.timestamp, 3),
            "test": "kubernetes_hpa",
            "product_name": "scalebench.kube",
            "official": False,
            "owner": header["owner"],
            "run_uri": header["run_id"],
            "sample_uri": str(uuid.uuid5(run, f"{number} {sample.metric} {sample.timestamp}")),
            "metadata": merged(tuple(sample.metadata.items())),
        }


def _with_text(published: Iterable[Row], text_of: Callable[[Mapping[str, Any]], str]) -> Iterator[tuple[Row, str]]:
    """Each row without its metadata, and the text for that."""
    known: dict[int, tuple[Mapping[str, Any], str]] = {}  # Holding the object keeps its id from being used again.
    for row in published:
        rest = dict(row)
        metadata = rest.pop("metadata")
        if id(metadata) not in known:
            if len(known) > _KEPT:
                known.clear()
            known[id(metadata)] = metadata, text_of(metadata)
        yield rest, known[id(metadata)][1]


def as_json(published: Iterable[Row], *, collapse_labels: bool) -> Iterator[str]:
    def ending(metadata: Mapping[str, Any]) -> str:
        return json.dumps({"labels": _labels(metadata)} if collapse_labels else {"metadata": metadata})[1:]

    return (f"{json.dumps(row)[:-1]}, {text}\n" for row, text in _with_text(published, ending))


def _labels(metadata: Mapping[str, Any]) -> str:
    """The format has no escape, so a bar in a value becomes a broken bar and cannot start another label."""
    return ",".join(f"|{key}:{str(value).replace('|', '¦')}|" for key, value in sorted(metadata.items()))


def as_csv(published: Iterable[Row], metadata_keys: Iterable[str]) -> Iterator[str]:
    keys = sorted(set(metadata_keys) - set(_COLUMNS))
    line: Callable[[Iterable[Any]], str] = csv.writer(SimpleNamespace(write=str)).writerow
    yield line(map(_cell, (*_COLUMNS, *keys)))
    for row, text in _with_text(published, lambda metadata: line(_cell(metadata.get(key, "")) for key in keys)):
        yield f"{line(_cell(row[key]) for key in _COLUMNS)[:-2]},{text}"


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
