"""Tells what a table's rows are, and makes a trace of them.

a column for each series      rows of series, time and value      a row for each request
Time      web  api            series  time      value             time          status
18:00:00  12   3              web     18:00:00  12                18:00:00.113  200
18:00:15  14   2              api     18:00:00  3                 18:00:00.871  200
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ...model.traffic import Traffic
from . import cells, units
from .table import Column, Table
from .times import is_date, read_times
from .trace import JITTER, Series, Trace, gaps_of, usual_gap

_SAMPLE_CELLS = 50
# Fewer rows than these do not show whether their times lie on a grid.
_MIN_REQUESTS = 20
_ON_GRID = 0.8
_TRAFFIC_NAME = re.compile(r"values?|requests|reqs?|hits|traffic|load|total|sum", re.IGNORECASE)
# Words in the name of a column that describes one request.
_OF_A_REQUEST = re.compile(
    r"status|code|method|path|url|uri|route|endpoint|host|client|user|agent|addr|latency|duration|elapsed|response"
    r"|bytes|size|length|token|(?<![a-z])(ip|id|ms)(?![a-z])",
    re.IGNORECASE,
)
_LABEL_NAME = re.compile(r"series|metric|group|query|name|(http.?)?(status|code|status.?code)|port", re.IGNORECASE)


def trace_of(table: Table, traffic: Traffic) -> Trace:
    times, calendar = read_times(table.time.cells, table.lines, table.time.name, traffic)
    numeric = [column for column in table.others if _is_numeric(column)]
    is_open = not traffic.unit and not traffic.series
    if traffic.unit == "request" or (is_open and _is_log(times, table, numeric)):
        return Trace(requests=times, calendar=calendar)
    if not numeric:
        raise traffic.error(
            f"has no column of values. If each row is one request, set {traffic.option}.unit to request."
        )
    labels = _labels(times, table, numeric)
    values = [column for column in numeric if not any(column is each for each in labels)]
    decimal = cells.decimal_mark(chain.from_iterable(each.cells for each in values), table.separator, traffic)
    keys = list(zip(*(each.cells for each in labels), strict=True)) or [()] * len(times)
    series = [
        each
        for column in values
        for each in _series(column, _points(column, times, keys, table, decimal, traffic), labels, len(values) == 1)
    ]
    return Trace(series, calendar=calendar)


def _present(column: Column) -> list[str]:
    return list(islice((cell for cell in column.cells if not cells.is_missing(cell)), _SAMPLE_CELLS))


def _is_numeric(column: Column) -> bool:
    present = _present(column)
    return bool(present) and 2 * sum(cells.is_value(cell) and not is_date(cell) for cell in present) >= len(present)


def _is_log(times: list[float], table: Table, numeric: list[Column]) -> bool:
    """Whether each row is clearly one request. In doubt it is not, and the question about the unit follows."""
    if any(_names_traffic(column) for column in table.others):
        return False
    if not numeric:
        return not _is_sampled(times)
    if not all(_OF_A_REQUEST.search(column.name) for column in numeric):
        return False
    measured = [time for time, cell in zip(times, numeric[0].cells, strict=True) if not cells.is_missing(cell)]
    return len(measured) >= _MIN_REQUESTS and not _is_sampled(measured)


def _names_traffic(column: Column) -> bool:
    present = _present(column)
    symbol = re.sub(r"^.*\d", "", present[0]) if present and cells.is_value(present[0]) else ""
    return bool(_TRAFFIC_NAME.fullmatch(column.name) or units.named(column.name) or units.rate_named(symbol))


def _is_sampled(times: list[float]) -> bool:
    """Whether the times lie on a grid. A log's whole seconds do too, but it has several rows in some of them."""
    gaps = gaps_of(times)
    if not gaps:
        return False
    interval = usual_gap(gaps)
    if interval <= 1 and len(gaps) + 1 < len(times):
        return False
    on_grid = sum(abs(gap / interval - max(round(gap / interval), 1)) <= JITTER for gap in gaps)
    return on_grid >= _ON_GRID * len(gaps)


def _labels(times: list[float], table: Table, numeric: list[Column]) -> list[Column]:
    """The columns that tell the rows of one time apart."""
    has_value = [column for column in numeric if not _LABEL_NAME.fullmatch(column.name)]
    texts = [column for column in table.others if not any(column is each for each in has_value or numeric)]
    if len(set(times)) == len(times):
        return [column for column in texts if _LABEL_NAME.fullmatch(column.name)]
    return [column for column in texts if _present(column)]


_Points = Iterator[tuple[tuple[str, ...], float, float, str]]


def _points(
    column: Column, times: list[float], keys: Sequence[tuple[str, ...]], table: Table, decimal: str, traffic: Traffic
) -> _Points:
    """Each row's labels, time, value and unit."""
    for cell, time, key, line in zip(column.cells, times, keys, table.lines, strict=True):
        if cells.is_missing(cell):
            continue
        try:
            yield key, time, *cells.read_value(cell, decimal)
        except ValueError:
            raise traffic.error(f"has {cell[:40]!r} under {column.name!r}, which is no number.", line) from None


def _series(column: Column, points: _Points, labels: list[Column], is_only_column: bool) -> Iterator[Series]:
    """A series whose cells change their unit is split, so that the change is not overlooked."""
    found: dict[tuple[tuple[str, ...], str], list[tuple[float, float]]] = defaultdict(list)
    for key, time, value, symbol in points:
        found[key, symbol].append((time, value))
    for (key, symbol), values in found.items():
        parts = [*key] if key and is_only_column else [*key, column.name]
        pairs = (f"{label.name}={value}" for label, value in zip(labels, key, strict=True))
        name = " ".join(filter(None, parts))
        yield Series(name, values, (*key, *pairs, column.name), column.description, symbol)
