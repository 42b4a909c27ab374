"""The outcome of a whole benchmark: one word for a script, and the reasons for a person."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from ..._task import Task
from . import files, markdown

FORMAT = 1
_BRIEF_LENGTH = 500

Outcome = Literal["passed", "regressed", "invalid", "error"]


@dataclass(frozen=True)
class Verdict:
    verdict: Outcome
    reasons: list[str] = field(default_factory=list)  # Empty if it passed.
    run_id: str | None = None
    run_dir: str | None = None  # None while the run has no folder.

    @property
    def line(self) -> str:
        """The last line of the console."""
        where = f" The results are in {self.run_dir}" if self.run_dir else ""
        return f"Verdict: {self.verdict}.{where}"

    @property
    def text(self) -> str:
        return "\n".join([*self.reasons, self.line])

    @property
    def brief(self) -> str:
        """With only the start of the first reason, which may end in a job's whole log."""
        start = [textwrap.shorten(reason, _BRIEF_LENGTH) for reason in self.reasons[:1]]
        return "\n".join([*start, self.line])


def write_verdict(verdict: Verdict, details: Sequence[str], directory: Path, task: Task) -> None:
    """Write verdict.json and summary.md. `details` are blocks of Markdown about the runs."""
    blocks = [markdown.heading(2, f"Autoscaling benchmark: {verdict.verdict}")]
    if verdict.reasons and verdict.verdict != "regressed":  # The comparison's table has the missed thresholds.
        blocks.append(markdown.code_block("\n".join(verdict.reasons)))
    contents: dict[str, files.Pieces] = {
        files.VERDICT: lambda: [json.dumps({"format": FORMAT, **asdict(verdict)}, indent=2), "\n"],
        files.SUMMARY_MD: lambda: [markdown.document([*blocks, *details])],
    }
    files.write_files(directory, contents, task)
