"""Aligns the cells of a table for the console."""

from __future__ import annotations

from collections.abc import Collection, Sequence


def aligned(rows: Sequence[Sequence[str]], *, right: Collection[int] = (), gap: int = 3) -> list[str]:
    """A line for each row. The columns whose index is in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def padded(index: int, cell: str) -> str:
        return cell.rjust(widths[index]) if index in right else cell.ljust(widths[index])

    return [(" " * gap).join(padded(index, cell) for index, cell in enumerate(row)).rstrip() for row in rows]
