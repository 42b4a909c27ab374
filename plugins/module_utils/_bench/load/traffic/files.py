"""Reads a traffic file: CSV, the JSON of a monitoring API, JSON lines, or an access log."""

from __future__ import annotations

import gzip
import io
import json
import math
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import charset_normalizer

from ...._errors import InputError
from ...._values import as_text
from ...model.traffic import Traffic
from .cells import is_missing
from .columns import trace_of
from .table import Column, Table, read_table, table_of_records
from .times import seconds_of
from .trace import Calendar, Series, Trace

MAX_BYTES = 64 << 20
MAX_LINES = 1_000_000
# The Common Log Format of Apache and nginx: host, identity, user, [time].
_ACCESS_LINE = re.compile(r"\S+ \S+ \S+ (?:\S+ )?\[(\d\d/\w{3}/\d{4}:[^\]]+)\]")
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')


def read_trace(traffic: Traffic) -> Trace:
    text = _text(traffic)
    if _ACCESS_LINE.match(text.lstrip()):
        return _access_log(text, traffic)
    if _JSON.match(text):
        return _from_json(text, traffic)
    return trace_of(read_table(text, traffic), traffic)


def _text(traffic: Traffic) -> str:
    path = Path(traffic.file)
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    if len(content) > MAX_BYTES:
        raise traffic.error(f"is larger than the limit of {MAX_BYTES >> 20} MiB. Export less time, or fewer series.")
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise traffic.error(f"has more than the limit of {MAX_LINES:,} lines. Export less time, or counts.")
    decoded = charset_normalizer.from_bytes(content).best()
    if decoded is None:
        raise traffic.error("is no text. Save a spreadsheet as CSV.")
    return str(decoded).removeprefix("\ufeff")


def _access_log(text: str, traffic: Traffic) -> Trace:
    if traffic.unit not in (None, "request"):
        raise traffic.error(f"is an access log, and {traffic.option}.unit is {traffic.unit}. Leave the unit out.")
    lines = {number: line for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()}
    times = []
    for number, line in lines.items():
        found = _ACCESS_LINE.match(line.lstrip())
        if not found:
            raise traffic.error("is not in the format of the access log's first line.", number)
        times.append(found[1])
    return trace_of(Table(Column("time", times), [], list(lines)), replace(traffic, unit="request"))


def _from_json(text: str, traffic: Traffic) -> Trace:
    documents = list(_documents(text, traffic))
    first = documents[0]
    try:
        series = [each for document in documents if isinstance(document, dict) for each in _answer(document, traffic)]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise traffic.error("looks like the answer of a monitoring API, but its times or values are damaged.") from None
    if series:
        return Trace(series)
    records = first if isinstance(first, list) else documents
    if len(records) < 2 or not all(isinstance(each, dict) for each in records):
        raise traffic.error(
            "holds no series. JSON must be the answer of Prometheus's query_range, CloudWatch or Datadog, or objects "
            "that each have a time."
        )
    flat = [{key: as_text(value) for key, value in each.items()} for each in records]
    return trace_of(table_of_records(flat, traffic), traffic)


def _documents(text: str, traffic: Traffic) -> Iterator[Any]:
    """One document, or one after the other as in JSON lines."""
    decoder, content = json.JSONDecoder(), re.compile(r"\S")
    position = 0
    while start := content.search(text, position):
        try:
            document, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise traffic.error(f"is not valid JSON: {error.msg}.", error.lineno) from None
        except (RecursionError, ValueError):
            raise traffic.error("is nested too deeply, or holds too long a number.") from None
        yield document


def _answer(document: dict[str, Any], traffic: Traffic) -> Iterator[Series]:
    """The series in the answer of an API. Other objects have none."""
    if document.get("status") == "error" and "errorType" in document:
        raise traffic.error(f"holds an error of Prometheus's: {as_text(document.get('error'))[:200]}")
    data = document["data"] if isinstance(document.get("data"), dict) else document
    if isinstance(data.get("result"), list):
        yield from (_prometheus(result, traffic) for result in data["result"])
    for result in document.get("MetricDataResults", ()):  # CloudWatch's get-metric-data
        points = _points(zip(result["Timestamps"], result["Values"], strict=True))
        yield Series(result["Label"], points, (result["Id"],))
    if document.get("Datapoints"):  # CloudWatch's get-metric-statistics
        if "Sum" not in document["Datapoints"][0]:
            raise traffic.error("lacks the statistic Sum, which is the number of requests.")
        yield Series(document["Label"], _points((each["Timestamp"], each["Sum"]) for each in document["Datapoints"]))
    if isinstance(document.get("series"), list):  # Datadog's query
        for result in document["series"]:
            yield Series(result["expression"], _points(result["pointlist"]), tuple(result["scope"].split(",")))


def _prometheus(result: dict[str, Any], traffic: Traffic) -> Series:
    if "values" not in result:
        raise traffic.error("holds the values of one moment. Ask Prometheus's query_range, and not query.")
    labels = {key: as_text(value) for key, value in sorted(result.get("metric", {}).items())}
    metric = labels.pop("__name__", "")
    quoted = [f'{key}="{value}"' for key, value in labels.items()]
    bare = [f"{key}={value}" for key, value in labels.items()]
    name = metric + "{" + ", ".join(quoted) + "}"
    return Series(name, _points(result["values"]), (metric, *quoted, *bare, *labels.values()))


def _points(pairs: Iterable[Any]) -> list[tuple[float, float]]:
    present = ((time, float(value)) for time, value in pairs if not is_missing(as_text(value)))
    return [(seconds_of(as_text(time), Calendar()), value) for time, value in present if math.isfinite(value)]
