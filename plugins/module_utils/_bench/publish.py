"""Samples in PerfKitBenchmarker's JSON and CSV forms."""

from __future__ import annotations

import csv
import io
import json
import re
import uuid
from collections.abc import Iterable, Mapping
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

Row = dict[str, Any]


def rows(samples: Iterable[Sample], header: Mapping[str, Any], metadata: Mapping[str, Any]) -> list[Row]:
    """A sample's id follows from the run and the sample, so publishing again gives the same files."""
    run = uuid.uuid5(uuid.NAMESPACE_OID, f"{header['run_id']} {header['at']}")
    return [
        {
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
            "metadata": {**metadata, **sample.metadata},
        }
        for number, sample in enumerate(samples)
    ]


def as_json(published: list[Row], *, collapse_labels: bool) -> str:
    if collapse_labels:
        published = [
            {key: value for key, value in row.items() if key != "metadata"} | {"labels": _labels(row["metadata"])}
            for row in published
        ]
    return "".join(json.dumps(row) + "\n" for row in published)


def _labels(metadata: Mapping[str, Any]) -> str:
    """The format has no escape, so a bar in a value becomes a broken bar and cannot start another label."""
    return ",".join(f"|{key}:{str(value).replace('|', '¦')}|" for key, value in sorted(metadata.items()))


def as_csv(published: list[Row]) -> str:
    keys = sorted({key for row in published for key in row["metadata"]} - set(_COLUMNS))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, *keys])
    for row in published:
        writer.writerow(map(_cell, (*(row[key] for key in _COLUMNS), *(row["metadata"].get(key, "") for key in keys))))
    return text.getvalue()


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
