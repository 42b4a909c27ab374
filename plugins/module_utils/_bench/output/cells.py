"""One figure of one group in words, for the console and the page alike. A part that does not apply is empty."""

from __future__ import annotations

from ..compare.content import Cell
from ..model import words
from ..model.reasons import Code


def median(cell: Cell, unit: str) -> str:
    if cell["median"] == 0 and Code.NEVER_LEFT_OBJECTIVE in cell["reason_codes"]:
        return "no need"
    return words.amount(cell["median"], unit, at_least=cell["lower_bound"])


def interval(cell: Cell, unit: str) -> str:
    """The confidence interval of the median. An end that is a null is open."""
    if cell["confidence"] is None or cell["median"] is None or cell["low"] == cell["high"]:
        return ""
    symbol = unit if unit == "share" else ""  # The median beside it has the unit.
    low, high = words.amount(cell["low"], symbol), words.amount(cell["high"], symbol)
    if cell["high"] is None:
        return f"{low} or more"
    return f"{high} or less" if cell["low"] is None else f"{low} to {high}"


def nulls(cell: Cell) -> str:
    runs = len(cell["values"])
    return f"null in {cell['nulls']} of {runs}" if cell["nulls"] and runs > 1 else ""


def reasons(cell: Cell) -> str:
    """Why runs lack the figure."""
    runs_by_reason = dict(zip(cell["reasons"], cell["reason_runs"], strict=True))
    return words.reasons_of_runs(runs_by_reason, len(cell["values"]))


def change(cell: Cell, unit: str) -> str:
    """The change of the median: in percent or, from a median of 0, in the figure's unit."""
    difference = cell["difference"]
    if difference is None or difference["change"] is None:
        return ""
    if difference["change"] == 0:
        return "same"
    sign = "+" if difference["change"] > 0 else "-"
    if difference["change_percent"] is None:
        size = words.amount(abs(difference["change"]), unit)
    else:
        size = f"{words.number(abs(difference['change_percent']))}%"
    return f"{sign}{size} or more" if difference.get("at_least") else sign + size


def verdict(cell: Cell) -> str:
    """The test's verdict, if the medians differ."""
    difference = cell["difference"]
    return difference["verdict"].replace("_", " ") if difference and difference["change"] else ""


def differs(cell: Cell) -> bool:
    """Whether it differs from its reference beyond the noise."""
    return cell["difference"] is not None and cell["difference"]["verdict"] in ("lower", "higher")
