"""A comparison in a few lines, for a person."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import groupby
from typing import Any

from ..model import words
from ..model.figures import NEVER_LEFT

_MAX_SECTIONS, _MAX_SETTINGS, _MAX_FAILURES, _MAX_WIDTH = 12, 12, 5, 40


def verdict(cell: Mapping[str, Any]) -> str:
    """In words, if the medians differ."""
    difference = cell["difference"]
    return difference["verdict"].replace("_", " ") if difference and difference["change"] else ""


def median(cell: Mapping[str, Any], unit: str) -> str:
    return "no need" if cell["median"] == 0 and NEVER_LEFT in cell["reasons"] else words.amount(cell["median"], unit)


def interval(cell: Mapping[str, Any], unit: str) -> str:
    if cell["confidence"] is None or cell["median"] is None or cell["low"] == cell["high"]:
        return ""
    bare = unit if unit == "share" else ""
    high = "or more" if cell["high"] is None else f"to {words.amount(cell['high'], bare)}"
    return f"{words.amount(cell['low'], bare)} {high}"


def change(cell: Mapping[str, Any], unit: str) -> str:
    difference = cell["difference"]
    if not difference or difference["change"] is None:
        return ""
    if not difference["change"]:
        return "same"
    sign, percent = "+" if difference["change"] > 0 else "-", difference["change_percent"]
    return sign + (
        words.amount(abs(difference["change"]), unit) if percent is None else f"{words.number(abs(percent))}%"
    )


def nulls(cell: Mapping[str, Any]) -> str:
    return f"null in {cell['nulls']} of {len(cell['values'])}" if cell["nulls"] and len(cell["values"]) > 1 else ""


def _cell(cell: Mapping[str, Any], unit: str) -> str:
    parts = [median(cell, unit)]
    if spread := "; ".join(filter(None, (interval(cell, unit), nulls(cell)))):
        parts.append(f"[{spread}]")
    if verdict(cell):
        parts.append(f"{change(cell, unit)} ({verdict(cell)})")
    return " ".join(parts)


def _short(text: str) -> str:
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "..."


def table(comparison: Mapping[str, Any]) -> list[str]:
    groups = comparison["groups"]
    lines = [
        f"{group['name']}: {group['label']} ({words.count(len(group['runs']), 'run')}"
        + (", baseline" if group["baseline"] else "")
        + (f", compared with {group['compared_with']})" if group["compared_with"] else ")")
        for group in groups
    ]
    lines += [f"Left out {run['run_id']}: {run['reasons'][0]}" for run in comparison["left_out"]]
    rows = [["Settings that differ", *(group["name"] for group in groups)]] if comparison["settings"] else []
    for name, values in list(comparison["settings"].items())[:_MAX_SETTINGS]:
        rows.append([f"  {_short(name)}", *(_short(words.setting(value)) for value in values.values())])
    main = [figure for figure in comparison["figures"] if figure["main"]]
    sections = [(section, list(figures)) for section, figures in groupby(main, lambda figure: figure["section"])]
    for section, figures in sections[:_MAX_SECTIONS]:
        rows.append([section, *(group["name"] for group in groups)])
        rows += [[f"  {f['figure']}", *(_cell(cell, f["unit"]) for cell in f["groups"].values())] for f in figures]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines += ["", *("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows), ""]
    if len(sections) > _MAX_SECTIONS or len(comparison["settings"]) > _MAX_SETTINGS:
        lines.append("The rest is in comparison.html.")
    lines += comparison["notes"]
    return lines + [f"{c['outcome'].upper():<8}{c['group']}: {c['message']}" for c in shown_checks(comparison)]


def shown_checks(comparison: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """That a group has a valid run goes without saying."""
    return [check for check in comparison["checks"] if check["figure"] or check["outcome"] == "failed"]


def failure(comparison: Mapping[str, Any]) -> str:
    """Why the task fails."""
    if not comparison["checks"]:
        return f"No run can be read. {comparison['left_out'][-1]['reasons'][0]}"
    labels = {group["name"]: group["label"] for group in comparison["groups"]}
    failed = [f"{labels[c['group']]}: {c['message']}" for c in comparison["checks"] if c["outcome"] == "failed"]
    more = [f"{len(failed) - _MAX_FAILURES} more are in junit.xml."] if len(failed) > _MAX_FAILURES else []
    return " ".join([f"{words.count(len(failed), 'check')} failed.", *failed[:_MAX_FAILURES], *more])
