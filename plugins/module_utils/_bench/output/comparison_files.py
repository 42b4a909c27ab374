"""Writes the files of a comparison. Doing so again changes nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from ..._task import Task
from ..compare.comparison import Comparison
from ..model.record import FILE_NAME
from . import files, markdown, summary_md
from .html.comparison_page import comparison_page
from .junit import junit


def write_comparison(comparison: Comparison, directory: Path, task: Task) -> files.Written:
    # In the folder of a single run, summary.md is the run's own.
    summary_name = files.COMPARISON_MD if (directory / FILE_NAME).exists() else files.SUMMARY_MD
    contents: dict[str, files.Pieces] = {
        files.COMPARISON: lambda: [json.dumps(comparison.content, indent=2), "\n"],
        files.JUNIT: lambda: [junit(comparison.content)],
        files.COMPARISON_PAGE: lambda: [comparison_page(comparison)],
        summary_name: lambda: [markdown.document(summary_md.of_comparison(comparison.content))],
    }
    return files.write_files(directory, contents, task)


def default_directory(paths: Sequence[str]) -> Path:
    """Where the files go if the user does not say: to the runs' folder, if there is only one."""
    if len(paths) != 1:
        return Path("comparison").absolute()
    only = Path(paths[0]).absolute()
    return only.parent if only.is_file() else only
