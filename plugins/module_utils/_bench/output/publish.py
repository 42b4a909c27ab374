"""Samples in PerfKitBenchmarker's JSON and CSV forms."""

from __future__ import annotations

import csv
import functools
import hashlib
import json
import re
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

from ..model.lines import RunLine
from .samples import Sample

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
_KINDS_KEPT = 256

Row = dict[str, Any]
_Items = tuple[tuple[str, Any], ...]

_csv_line: Callable[[Iterable[Any]], str] = csv.writer(SimpleNamespace(write=str)).writerow


class Publisher:
    """Turns one run's samples into rows and lines.

    A long run has very many samples of a few dozen kinds, so what the lines of a kind share is worked out once.
    """

    def __init__(self, header: RunLine, metadata: Mapping[str, Any]) -> None:
        self._run = uuid.uuid5(uuid.NAMESPACE_OID, f"{header['run_id']} {header['at']}").bytes
        self._metadata = metadata
        self._origin = {
            "test": "kubernetes_hpa",
            "product_name": "scalebench.kube",
            "official": False,
            "owner": header["owner"],
            "run_uri": header["run_id"],
        }

    def _stamped(self, parts: Iterable[Iterable[Sample]]) -> Iterator[tuple[Sample, float, float, str]]:
        """Each sample with its value, time and id. The id follows from the run and the sample, so it never changes."""
        for part in parts:
            for number, sample in enumerate(part):
                uri = _uuid5(self._run, f"{number} {sample.metric} {sample.timestamp}")
                yield sample, float(sample.value), round(sample.timestamp, 3), uri

    def rows(self, *parts: Iterable[Sample]) -> list[Row]:
        """The samples as a task returns them."""
        return [
            {
                "metric": sample.metric,
                "value": value,
                "unit": sample.unit,
                "timestamp": at,
                **self._origin,
                "sample_uri": uri,
                "metadata": {**self._metadata, **sample.metadata},
            }
            for sample, value, at, uri in self._stamped(parts)
        ]

    def as_json(self, *parts: Iterable[Sample], collapse_labels: bool) -> Iterator[str]:
        """The lines of the JSON file, one for each sample."""

        @functools.lru_cache(_KINDS_KEPT)
        def shared(metric: str, unit: str, own: _Items) -> tuple[str, str, str]:
            metadata = {**self._metadata, **dict(own)}
            last = {"labels": as_labels(metadata)} if collapse_labels else {"metadata": metadata}
            return json.dumps(metric), json.dumps(unit), _members(last)

        origin = _members(self._origin)
        for sample, value, at, uri in self._stamped(parts):
            metric, unit, labels = shared(sample.metric, sample.unit, tuple(sample.metadata.items()))
            yield (
                f'{{"metric": {metric}, "value": {value}, "unit": {unit}, "timestamp": {at}, {origin}, '
                f'"sample_uri": "{uri}", {labels}}}\n'
            )

    def as_csv(self, *parts: Iterable[Sample], own_keys: Iterable[str]) -> Iterator[str]:
        """The lines of the CSV file. Its header needs `own_keys`, the keys of the samples' own metadata, up front."""
        keys = sorted({*self._metadata, *own_keys} - set(_COLUMNS))

        @functools.lru_cache(_KINDS_KEPT)
        def shared(metric: str, unit: str, own: _Items) -> tuple[str, str, str]:
            metadata = {**self._metadata, **dict(own)}
            test, *origin = self._origin.values()
            return _cells(test, metric), _cells(unit, *origin), _cells(*(metadata.get(key, "") for key in keys))

        yield _cells(*_COLUMNS, *keys) + "\r\n"
        for sample, value, at, uri in self._stamped(parts):
            metric, unit, labels = shared(sample.metric, sample.unit, tuple(sample.metadata.items()))
            yield f"{at},{metric},{value},{unit},{uri},{labels}\r\n"


def _members(data: Mapping[str, Any]) -> str:
    """A JSON object without its braces."""
    return json.dumps(data)[1:-1]


def _uuid5(namespace: bytes, name: str) -> str:
    """As `uuid.uuid5`, which would take a quarter of the time of publishing."""
    text = hashlib.sha1(namespace + name.encode(), usedforsecurity=False).hexdigest()
    variant = "89ab"[int(text[16], 16) & 3]
    return f"{text[:8]}-{text[8:12]}-5{text[13:16]}-{variant}{text[17:20]}-{text[20:32]}"


def as_labels(metadata: Mapping[str, Any]) -> str:
    """Metadata as `|a:1|,|b:2|`. The format has no escape, so a bar in a value becomes a broken bar."""
    return ",".join(f"|{key}:{str(value).replace('|', '¦')}|" for key, value in sorted(metadata.items()))


def _cells(*values: Any) -> str:
    return _csv_line(map(_cell, values)).removesuffix("\r\n")


def _cell(value: Any) -> Any:
    """The value, with an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
