"""Figures and settings as a person reads them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

NOTHING = "none"
_MAX_REASONS = 4
_NO_BREAK = "\N{NO-BREAK SPACE}"


def number(value: float) -> str:
    """Three significant digits, or the whole number if it has more."""
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    if not value:
        return "0"
    rounded = float(f"{value:.3g}")
    return f"{rounded:f}".rstrip("0").rstrip(".")


def amount(value: float | None, unit: str = "", *, at_least: bool = False) -> str:
    """A number with its unit's symbol. The unit `share` is shown as a percentage, and `money` with its cents."""
    if value is None:
        return NOTHING
    if at_least:
        return f"at least {amount(value, unit)}"
    if unit == "share":
        return f"{number(value * 100)}%"
    if unit == "money":
        return f"{value:,.2f}" if 0.1 <= abs(value) < 1000 else number(value)
    if unit == "s" and value >= 1:
        value = round(value, 1)
    return f"{number(value)} {unit}".rstrip()


def unbroken(value: float | None, unit: str = "", *, at_least: bool = False) -> str:
    """An amount for a page, where a line must not end between a number and its unit."""
    text = amount(value, unit).replace(" ", _NO_BREAK)
    return f"at least {text}" if at_least and value is not None else text


def money(value: float | None, currency: str, *, at_least: bool = False) -> str:
    text = amount(value, "money", at_least=at_least)
    return text if value is None else f"{text} {currency}".rstrip()


def sentence(clause: str) -> str:
    """A reason's clause as a sentence of its own."""
    return f"{clause[:1].upper()}{clause[1:]}."


def reasons_of_runs(runs_by_reason: Mapping[str, int], runs: int) -> str:
    """One reason that all the runs share, or else each with its number of runs, the most frequent first."""
    if list(runs_by_reason.values()) == [runs]:
        return next(iter(runs_by_reason))
    by_frequency = sorted(runs_by_reason.items(), key=lambda each: -each[1])
    clauses = [f"in {number} of {runs} runs, {reason}" for reason, number in by_frequency[:_MAX_REASONS]]
    if others := sum(number for _, number in by_frequency[_MAX_REASONS:]):
        clauses.append(f"{count(others, 'run')} for other reasons")
    return "; ".join(clauses)


def seconds(value: float | None) -> str:
    """A time with fixed decimals, for a column of times."""
    if value is None:
        return NOTHING
    decimals = 1 if value >= 1 else 2
    return f"{value:,.{decimals}f}{_NO_BREAK}s"


def count(value: float, noun: str) -> str:
    """A whole number of things, such as "1 pod" or "1,200 pods"."""
    return f"1 {noun}" if value == 1 else f"{value:,.0f} {noun}s"


def setting(value: Any) -> str:
    """A setting's value: text as it is, and anything else as JSON."""
    if value is None:
        return "not set"
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else json.dumps(whole(value), ensure_ascii=False)


def whole(value: Any) -> Any:
    """The value with 15 in place of 15.0, at any depth."""
    if isinstance(value, Mapping):
        return {key: whole(each) for key, each in value.items()}
    if isinstance(value, list):
        return [whole(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
