"""The content of summary.md: what a reviewer needs of a run or a comparison, short enough for a pull request."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..analysis.findings import with_advice
from ..analysis.summary import Summary
from ..compare.content import Cell, Content
from ..model import words
from . import cells, files, markdown
from .comparison_table import by_section, shown_checks
from .endpoint_table import endpoint_rows
from .html import comparison_verdict, headline

_MAX_GROUPS = 8
_MAX_SECTIONS = 6
_MAX_ITEMS = 20


def of_run(summary: Summary) -> list[str]:
    """Blocks of Markdown that say what the top of the report says."""
    verdict = headline.verdict(summary)
    blocks = [markdown.heading(3, f"Run {summary['run_id']}: {verdict.title}"), _bullets(verdict.lines, files.REPORT)]
    if summary["coverage"] is None:  # No load was sent.
        return blocks
    rows = [(tile.title, tile.value or words.NOTHING, tile.note) for tile in headline.tiles(summary)]
    findings = [text for text in map(with_advice, summary["findings"]) if text not in verdict.lines]
    head, *endpoints = endpoint_rows(summary["endpoints"], _MAX_ITEMS)
    tables = (markdown.table(("Figure", "Value", "Note"), rows), markdown.table(head, endpoints))
    return [*blocks, *tables, _bullets(findings, files.REPORT)]


def above_the_run(path: Path) -> str:
    """What the playbook wrote above a run's own figures: its verdict, and any comparison. No record holds that."""
    if not path.exists():
        return ""
    return path.read_text(encoding="utf-8", errors="replace").rpartition("\n\n### Run ")[0]


def of_comparison(comparison: Content) -> list[str]:
    verdict = comparison_verdict.verdict(comparison)
    blocks = [markdown.heading(3, verdict.title), _bullets(verdict.lines, files.COMPARISON_PAGE), *_checks(comparison)]
    if len(comparison["groups"]) > 1 or any(len(group["runs"]) > 1 for group in comparison["groups"]):
        blocks += _figures(comparison)
    left_out = [f"Left out {run['run_id']}: {run['reasons'][0]}" for run in comparison["left_out"]]
    return [*blocks, _bullets(left_out, files.COMPARISON_PAGE)]


def _bullets(items: Sequence[str], rest_in: str) -> str:
    more = [f"{len(items) - _MAX_ITEMS} more are in {rest_in}."] if len(items) > _MAX_ITEMS else []
    return markdown.bullets([*items[:_MAX_ITEMS], *more])


def _checks(comparison: Content) -> list[str]:
    """The failed ones first."""
    checks = sorted(shown_checks(comparison), key=lambda check: check["outcome"] != "failed")
    labels = {group["name"]: group["label"] for group in comparison["groups"]}
    rows = [(check["outcome"].upper(), labels[check["group"]], check["message"]) for check in checks[:_MAX_ITEMS]]
    more = f"{len(checks) - _MAX_ITEMS} more checks are in {files.JUNIT}." if len(checks) > _MAX_ITEMS else ""
    return [markdown.table(("Check", "Group", "Result"), rows), more]


def _figures(comparison: Content) -> list[str]:
    groups = comparison["groups"][:_MAX_GROUPS]
    names = [group["name"] for group in groups]
    legend = [
        (
            f"{group['name']} (baseline)" if group["baseline"] else group["name"],
            group["label"],
            str(len(group["runs"])),
            group["compared_with"] or "",
        )
        for group in groups
    ]
    blocks = [markdown.table(("Group", "Settings", "Valid runs", "Compared with"), legend)]
    sections = by_section(row for row in comparison["figures"] if row["main"])
    for section, figures in sections[:_MAX_SECTIONS]:
        rows = [[row["title"], *(_cell(row["groups"][name], row["unit"]) for name in names)] for row in figures]
        blocks.append(markdown.table([section, *names], rows))
    if len(sections) > _MAX_SECTIONS or len(comparison["groups"]) > _MAX_GROUPS:
        blocks.append(f"The rest is in {files.COMPARISON_PAGE}.")
    return blocks


def _cell(cell: Cell, unit: str) -> str:
    """Such as `21.5 s (+87%, higher)`."""
    verdict = cells.verdict(cell)
    notes = [cells.change(cell, unit) if verdict else "", verdict, cells.nulls(cell)]
    note = ", ".join(filter(None, notes))
    return f"{cells.median(cell, unit)} ({note})" if note else cells.median(cell, unit)
