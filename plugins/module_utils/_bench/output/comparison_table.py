"""A comparison in a few lines, for the console."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from ..compare.checks import Check
from ..compare.content import Cell, Content, GroupEntry, Row
from ..model import words
from . import cells, files, ranking
from .columns import aligned

_MAX_SECTIONS = 12
_MAX_SETTINGS = 12
_MAX_FAILURES = 5
_MAX_WIDTH = 40


def table(comparison: Content) -> list[str]:
    names = [group["name"] for group in comparison["groups"]]
    settings = list(comparison["settings"].items())
    sections = by_section(row for row in comparison["figures"] if row["main"])

    rows = [["Settings that differ", *names]] if settings else []
    for name, values in settings[:_MAX_SETTINGS]:
        rows.append([f"  {_short(name)}", *(_short(words.setting(value)) for value in values.values())])
    for section, figures in sections[:_MAX_SECTIONS]:
        rows.append([section, *names])
        for row in figures:
            rows.append([f"  {row['figure']}", *(_cell(cell, row["unit"]) for cell in row["groups"].values())])

    lines = [_group(group) for group in comparison["groups"]]
    lines += [f"Left out {run['run_id']}: {run['reasons'][0]}" for run in comparison["left_out"]]
    lines += ["", *aligned(rows), ""]
    if len(sections) > _MAX_SECTIONS or len(settings) > _MAX_SETTINGS:
        lines.append(f"The rest is in {files.COMPARISON_PAGE}.")
    lines += ranking.table(comparison)
    lines += comparison["notes"]
    lines += [
        f"{check['outcome'].upper():<8}{check['group']}: {check['message']}" for check in shown_checks(comparison)
    ]
    return lines


def by_section(rows: Iterable[Row]) -> list[tuple[str, list[Row]]]:
    return [(section, list(members)) for section, members in groupby(rows, lambda row: row["section"])]


def shown_checks(comparison: Content) -> list[Check]:
    """The checks worth showing. That a group has a valid run goes without saying."""
    return [check for check in comparison["checks"] if check["figure"] or check["outcome"] == "failed"]


def failure(comparison: Content) -> str:
    """The message of a task whose comparison did not pass."""
    if not comparison["checks"]:
        return f"No run can be read. {comparison['left_out'][-1]['reasons'][0]}"
    labels = {group["name"]: group["label"] for group in comparison["groups"]}
    failed = [check for check in comparison["checks"] if check["outcome"] == "failed"]
    sentences = [f"{words.count(len(failed), 'check')} failed."]
    sentences += [f"{labels[check['group']]}: {check['message']}" for check in failed[:_MAX_FAILURES]]
    if len(failed) > _MAX_FAILURES:
        sentences.append(f"{len(failed) - _MAX_FAILURES} more are in {files.JUNIT}.")
    return " ".join(sentences)


def _group(group: GroupEntry) -> str:
    facts = [words.count(len(group["runs"]), "run")]
    if group["baseline"]:
        facts.append("baseline")
    if group["compared_with"]:
        facts.append(f"compared with {group['compared_with']}")
    return f"{group['name']}: {group['label']} ({', '.join(facts)})"


def _cell(cell: Cell, unit: str) -> str:
    """Such as `21.5 s [20 to 27] +87% (higher)`."""
    parts = [cells.median(cell, unit)]
    if spread := "; ".join(filter(None, (cells.interval(cell, unit), cells.nulls(cell)))):
        parts.append(f"[{spread}]")
    if verdict := cells.verdict(cell):
        parts.append(f"{cells.change(cell, unit)} ({verdict})")
    return " ".join(parts)


def _short(text: str) -> str:
    return text if len(text) <= _MAX_WIDTH else text[: _MAX_WIDTH - 3] + "..."
