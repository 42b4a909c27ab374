"""Building blocks of Markdown in which a user's text stays text: no markup, link, mention or end of a cell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_MAX_TEXT = 500
_MAX_BLOCK = 4000
_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>|~&$\#]
    | (?<![^\W_])_ | _(?![^\W_])       # Within a word an underscore is plain.
    | :(?=//) | (?<=www)\.             # An address would become a link.
    | ^[-+=]                           # At the start of a line these begin a list or underline a heading.
    """,
    re.VERBOSE | re.IGNORECASE,
)
# GitHub finds @name, #12 and mail addresses even behind a backslash, but not across this invisible character.
_WORD_JOINER = "&#8288;"


def text(raw: str) -> str:
    """On one line, and cut if it is very long."""
    line = _cut(" ".join(raw.split()), _MAX_TEXT)
    escaped = _MARKUP.sub(lambda found: f"\\{found[0]}", line)
    escaped = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)  # It would begin a numbered list.
    return re.sub(r"([@#])(?=\w)", rf"\1{_WORD_JOINER}", escaped)


def heading(level: int, title: str) -> str:
    return f"{'#' * level} {text(title)}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {text(item)}" for item in items)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Empty without rows."""
    lines = [_row(map(text, row)) for row in rows]
    return "\n".join([_row(map(text, head)), _row("---" for _ in head), *lines]) if lines else ""


def code_block(raw: str) -> str:
    """The fence is longer than any run of backticks within it."""
    content = _cut(raw, _MAX_BLOCK)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}\n{content}\n{fence}"


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cut(raw: str, limit: int) -> str:
    return raw if len(raw) <= limit else raw[: limit - 1] + "…"
