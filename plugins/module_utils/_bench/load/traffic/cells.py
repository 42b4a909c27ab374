"""Reads the values of a table, as a dashboard or a spreadsheet has formatted them: `1.2K req/s`, `1.234,5`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ...model.traffic import Traffic

_MISSING = frozenset({"", "-", "--", "nan", "null", "none", "na", "n/a", "#n/a", "undefined", "no data", "no value"})
_VALUE = re.compile(
    r"(?P<digits>[-+]?[.,]?\d[\d.,'\s]*?)(?P<exponent>[eE][-+]?\d+)?\s*"
    r"(?P<size>(?:[kKM]|Mil)(?=$|\s|req|op|rp|c/))?\s*(?P<symbol>[^\d\s.,:'+-][^\d]{0,20})?"
)
_SIZES = {None: 1, "k": 1e3, "K": 1e3, "M": 1e6, "Mil": 1e6}
_GROUPING = re.compile(r"['\s]")
# Its one mark may be a decimal mark, or stand between thousands.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DIGITS = {
    ".": re.compile(r"[-+]?(\d{1,3}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?"),
    ",": re.compile(r"[-+]?(\d{1,3}(\.\d{3})+|\d*)(,\d*)?"),
}


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_value(cell: str) -> bool:
    found = _VALUE.fullmatch(cell)
    return found is not None and any(each.fullmatch(_GROUPING.sub("", found["digits"])) for each in _DIGITS.values())


def decimal_mark(cells: Iterable[str], separator: str, traffic: Traffic) -> str:
    """The first value that can be read in only one way decides for all."""
    if traffic.decimal:
        return "." if traffic.decimal == "point" else ","
    ambiguous = None
    for cell in cells:
        found = _VALUE.fullmatch(cell) if "." in cell or "," in cell else None
        if not found:
            continue
        digits = _GROUPING.sub("", found["digits"])
        if not _AMBIGUOUS.fullmatch(digits):
            return "." if _DIGITS["."].fullmatch(digits) else ","
        if "," in digits or separator == ";":  # Points stand between thousands where semicolons separate.
            ambiguous = cell
    if ambiguous:
        raise traffic.error(
            f"has numbers such as {ambiguous!r}, which may have decimals or thousands. "
            f"Set {traffic.option}.decimal to point or comma, whichever is its decimal mark."
        )
    return "."


def read_value(cell: str, decimal: str) -> tuple[float, str]:
    """The number, and the unit after it. Raises ValueError for anything else."""
    if cell.replace(decimal, "", 1).isdecimal():  # Nearly all are, and a week has millions.
        return float(cell.replace(",", ".")), ""
    found = _VALUE.fullmatch(cell)
    if not found or not _DIGITS[decimal].fullmatch(digits := _GROUPING.sub("", found["digits"])):
        raise ValueError(cell)
    plain = digits.replace("," if decimal == "." else ".", "").replace(",", ".")
    return float(plain + (found["exponent"] or "")) * _SIZES[found["size"]], found["symbol"] or ""
