"""The links between a comparison and its runs' reports. They are relative, so they survive a copy of the folder.

A report is written before the comparison exists. So it has an empty place for the link, which the comparison fills:

    <nav id="up"></nav>   becomes   <nav id="up"><a href="../comparison.html">...</a></nav>
"""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from ...compare.content import Content, RunEntry

# Only the template can write this, since users' text is escaped.
_NAV = re.compile(r'<nav id="up">(?:<a href="([\w%./~-]+)">[^<]*</a>)?</nav>')
_HEAD_CHARACTERS = 100_000


def relative(target: Path, folder: Path) -> str:
    """The link to a file from a page in that folder."""
    return quote(os.fsencode(os.path.relpath(target.resolve(), folder.resolve())))


def runs_of(comparison: Content) -> list[RunEntry]:
    """The invalid ones too."""
    return [*(run for group in comparison["groups"] for run in group["runs"]), *comparison["left_out"]]


def nav(link: str | None) -> str:
    anchor = f'<a href="{link}">← Comparison</a>' if link else ""
    return f'<nav id="up">{anchor}</nav>'


def to_comparison(report: Path) -> str | None:
    """The link that a stored report has, if it still leads to a page."""
    try:
        with report.open(encoding="utf-8", errors="replace") as file:
            found = _NAV.search(file.read(_HEAD_CHARACTERS))
        link = found[1] if found else None
        return link if link and (report.parent / unquote(link, errors="surrogateescape")).is_file() else None
    except OSError:
        return None


def linked(report: Path, comparison: Path) -> list[str]:
    """The text of a stored report, with a link to the comparison."""
    page = report.read_bytes().decode(errors="replace")
    return [_NAV.sub(nav(relative(comparison, report.parent)), page, count=1)]
