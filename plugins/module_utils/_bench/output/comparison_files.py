"""Writes the files of a comparison. Doing so again changes nothing."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..._task import Task
from ..compare.comparison import Comparison
from ..model.record import FILE_NAME
from . import files, markdown, summary_md
from .html import links
from .html.comparison_page import comparison_page
from .junit import junit


def write_comparison(comparison: Comparison, directory: Path, task: Task) -> files.Written:
    # In the folder of a single run, summary.md is the run's own.
    summary_name = files.COMPARISON_MD if (directory / FILE_NAME).exists() else files.SUMMARY_MD
    contents: dict[str, files.Pieces] = {
        files.COMPARISON: lambda: [json.dumps(comparison.content, indent=2), "\n"],
        files.JUNIT: lambda: [junit(comparison.content)],
        files.COMPARISON_PAGE: lambda: [comparison_page(comparison, directory)],
        summary_name: lambda: [markdown.document(summary_md.of_comparison(comparison.content))],
    }
    written = files.write_files(directory, contents, task)
    page = directory / files.COMPARISON_PAGE
    reports: dict[str, files.Pieces] = {
        name: partial(links.linked, directory / name, page) for name in _reports_within(comparison, directory)
    }
    return files.Written(written.paths, written.changed + files.write_files(directory, reports, task).changed)


def _reports_within(comparison: Comparison, directory: Path) -> list[str]:
    """The reports that get a link to the comparison. Those in other folders, such as a baseline's, stay as they are."""
    top = directory.resolve()
    reports = (Path(run["run_dir"]).resolve() / files.REPORT for run in links.runs_of(comparison.content))
    return [str(report.relative_to(top)) for report in reports if report.is_relative_to(top) and report.is_file()]


def default_directory(paths: Sequence[str]) -> Path:
    """Where the files go if the user does not say: to the runs' folder, if there is only one."""
    if len(paths) != 1:
        return Path("comparison").absolute()
    only = Path(paths[0]).absolute()
    return only.parent if only.is_file() else only
