"""Finds the table in a CSV file: its separator, its header below any title, and its column of times."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ...._names import nearest
from ...model.traffic import Traffic
from . import times

MAX_CELLS = 4_000_000
# The comma is last, since it also stands in numbers and dates.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS = 100
# `Label` heads the times in CloudWatch's export.
_TIME_NAME = re.compile(
    r"time|date|period|label|created|(?<![a-z])(t|ts|at|start|offset|elapsed|(second|minute|hour)s?)(?![a-z])",
    re.IGNORECASE,
)
_TIME_OF_DAY = re.compile(r"\d\d?:[\d:.,]+( ?[AaPp][Mm])?")

# A line's number, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[str]
    description: str = ""  # What else stands above it, such as a row of units.


@dataclass(frozen=True)
class Table:
    time: Column
    others: list[Column]
    lines: Sequence[int]
    separator: str = ","


def read_table(text: str, traffic: Traffic) -> Table:
    for separator in _SEPARATORS:
        sample = list(islice(_rows(text, separator, traffic), _SAMPLE_ROWS))
        is_split = _most(sample, lambda cells: len(cells) > 1)
        if (is_split or separator == ",") and (index := _time_index(sample, traffic)) is not None:
            if text.count(separator) > MAX_CELLS:
                raise traffic.error(
                    f"has more than the limit of {MAX_CELLS:,} cells. Export less time, or fewer columns."
                )
            return table_of(list(_rows(text, separator, traffic)), index, traffic, separator)
    raise _no_times(sample, traffic)


def table_of_records(records: Sequence[dict[str, str]], traffic: Traffic) -> Table:
    """Of objects whose keys are the columns."""
    names = list(dict.fromkeys(name for record in records[:_SAMPLE_ROWS] for name in record))
    rows = [(number, [record.get(name, "") for name in names]) for number, record in enumerate(records, 1)]
    rows.insert(0, (0, names))
    index = _time_index(rows[:_SAMPLE_ROWS], traffic)
    if index is None:
        raise _no_times(rows[:1], traffic)
    return table_of(rows, index, traffic)


def table_of(rows: list[Row], time_index: int, traffic: Traffic, separator: str = ",") -> Table:
    header, first = _header_and_first(rows[:_SAMPLE_ROWS], time_index)
    names = [] if header is None else rows[header][1]
    body = [row for row in rows[first:] if row[1] != names]  # Exports that were joined repeat their header.
    if body and not re.search(r"\d", _cell(body[-1][1], time_index)):
        body.pop()  # A row of totals.
    if not body:
        raise traffic.error("has no rows of data.")
    for line, cells in body:
        if names and any(cells[len(names) :]):
            raise traffic.error(f"has more cells than the header. Is there a {separator!r} within a value?", line)

    def column(index: int) -> Column:
        above = (_cell(cells, index) for _, cells in rows[:first] if _cell(cells, time_index) or index)
        name = _cell(names, index) if names else f"column {index + 1}"
        return Column(name, [_cell(cells, index) for _, cells in body], " ".join(above))

    columns = [column(index) for index in range(len(names) or max(len(cells) for _, cells in body))]
    time = columns.pop(time_index)
    others = [each for each in columns if each.name]  # One without a name numbers the rows.
    return Table(*_with_time_of_day(time, others), [line for line, _ in body], separator)


def _rows(text: str, separator: str, traffic: Traffic) -> Iterator[Row]:
    """Without empty rows and comments."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith(("# ", "sep=")):
                yield reader.line_num, cells
    except csv.Error as error:
        raise traffic.error(f"is not valid CSV: {error}.", reader.line_num) from None


def _cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


def _most(sample: Sequence[Row], test: Callable[[list[str]], bool]) -> bool:
    """Whether it holds for at least half of the sample's later rows, which are past any title."""
    later = sample[len(sample) // 2 :]
    return bool(later) and 2 * sum(test(cells) for _, cells in later) >= len(later)


def _time_index(sample: Sequence[Row], traffic: Traffic) -> int | None:
    """The first column of dates, else of Unix times, else of numbers under a name such as `seconds`."""
    indexes = range(max((len(cells) for _, cells in sample), default=0))

    def named(test: Callable[[str], object]) -> list[int]:
        return [index for index in indexes if any(test(_cell(cells, index)) for _, cells in sample)]

    def holding(test: Callable[[str], bool], among: Sequence[int]) -> list[int]:
        return [index for index in among if _most(sample, lambda cells: test(_cell(cells, index)))]  # noqa: B023

    if wanted := traffic.time_column:
        return next(iter(named(lambda cell: cell.lower() == wanted.lower())), None)
    as_times = named(_TIME_NAME.search)
    found = (
        holding(times.is_date, as_times)
        or holding(times.is_unix_time, as_times)
        or holding(times.is_date, indexes)
        or holding(times.is_unix_time, indexes)
        or holding(times.is_number, as_times)
    )
    return found[0] if found else None


def _header_and_first(sample: Sequence[Row], time_index: int) -> tuple[int | None, int]:
    """The places of the header, if there is one, and of the first row of data."""
    cells = [_cell(row, time_index) for _, row in sample]
    is_time = [times.is_number(cell) or times.is_date(cell) for cell in cells]
    named = next((place for place, cell in enumerate(cells) if _TIME_NAME.search(cell)), 0)
    first = next((place for place in range(named, len(cells)) if is_time[place]), len(cells))
    above = [place for place in range(first) if cells[place]]
    headers = [place for place in above if _TIME_NAME.search(cells[place])] or above or list(range(first))
    if not headers:
        return None, first
    # A row with digits in place of a time is damaged data, and no row of units.
    damaged = (place for place in range(headers[-1] + 1, first) if re.search(r"\d", cells[place]))
    return headers[-1], next(damaged, first)


def _with_time_of_day(time: Column, others: list[Column]) -> tuple[Column, list[Column]]:
    """Join a column of dates and one of times of day."""
    for other in others:
        date, clock = (other, time) if ":" in time.cells[0] else (time, other)
        if _TIME_OF_DAY.fullmatch(clock.cells[0]) and ":" not in date.cells[0] and times.is_date(date.cells[0]):
            cells = [" ".join(pair) for pair in zip(date.cells, clock.cells, strict=True)]
            return Column(time.name, cells), [each for each in others if each is not other]
    return time, others


def _no_times(sample: Sequence[Row], traffic: Traffic) -> Exception:
    if traffic.time_column:
        names = sample[0][1] if sample else []
        return traffic.error(f"has no column {traffic.time_column}. {nearest(traffic.time_column, names)}")
    if len(sample) < 2:
        return traffic.error("has no rows of data.")
    return traffic.error(
        f"was read as CSV, and has no column of times, such as 2026-03-14 18:00:00 or 1773511200. "
        f"If it has, set {traffic.option}.time_column."
    )
