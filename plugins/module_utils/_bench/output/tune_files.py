"""Writes the files of hpa_tune.yml."""

from __future__ import annotations

import json
from pathlib import Path

from ..._errors import HostError
from ..._task import Task
from ..tune.answer import Answer
from . import files
from .hpa_patch import patch_text
from .html.tune_page import tune_page


def write_answer(answer: Answer, directory: Path, task: Task) -> None:
    contents: dict[str, files.Pieces] = {
        files.TUNE: lambda: [json.dumps(answer, indent=2), "\n"],
        files.TUNE_PAGE: lambda: [tune_page(answer)],
    }
    if patch := patch_text(answer):
        contents[files.PATCH] = lambda: [patch]
    files.write_files(directory, contents, task)
    try:
        if not patch:  # An earlier search may have had one.
            (directory / files.PATCH).unlink(missing_ok=True)
    except OSError as error:
        raise HostError(f"Cannot remove {directory / files.PATCH}: {error.strerror}.") from error
