"""Figures and settings as a person reads them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

NOTHING = "none"


def number(value: float) -> str:
    """Three significant digits, or the whole number if it has more."""
    if abs(value) >= 99.95:
        return f"{value:,.0f}"
    return f"{float(f'{value:.3g}'):f}".rstrip("0").rstrip(".") if value else "0"


def amount(value: float | None, unit: str = "") -> str:
    """The unit `share` is shown as a percentage."""
    if value is None:
        return NOTHING
    if unit == "share":
        return f"{number(value * 100)}%"
    return f"{number(round(value, 1) if unit == 's' and value >= 1 else value)} {unit}".rstrip()


def unbroken(value: float | None, unit: str = "") -> str:
    """For a page, where a line must not end between a number and its unit."""
    return amount(value, unit).replace(" ", "\N{NO-BREAK SPACE}")


def seconds(value: float | None) -> str:
    """For a column of times."""
    return NOTHING if value is None else f"{value:,.{1 if value >= 1 else 2}f}\N{NO-BREAK SPACE}s"


def count(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def setting(value: Any) -> str:
    if value is None:
        return "not set"
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else json.dumps(whole(value), ensure_ascii=False)


def whole(value: Any) -> Any:
    """15.0 is 15, at any depth."""
    if isinstance(value, Mapping):
        return {key: whole(each) for key, each in value.items()}
    if isinstance(value, list):
        return [whole(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def objective(given: Mapping[str, float]) -> str:
    return (
        f"p{given['percentile']:g} latency within {amount(given['latency_ms'], 'ms')} "
        f"and at most {amount(given['error_rate'], 'share')} of requests failing"
    )
