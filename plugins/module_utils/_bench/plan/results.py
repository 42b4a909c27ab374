"""The settings of a run's results: their name, their places and their labels."""

from __future__ import annotations

import getpass
import os
import re
import secrets
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._kube.labels import LABEL_NAME
from ..model import kinds
from ..model.setting import Kind, setting


def _check_metadata(metadata: dict[str, Any], name: str) -> dict[str, Any]:
    for key, value in metadata.items():
        if not re.fullmatch(r"\w[\w./-]*", str(key)) or isinstance(value, dict | list):
            raise InputError(f"{name} takes plain values under keys of letters, digits and _ . / -: see {key!r}.")
    return metadata


def _setting(kind: Kind, description: str, default: Any = None) -> Any:
    """None of these changes what is measured. A record holds the metadata apart from the settings."""
    return setting(kind, description, default=default, identity=False)


@dataclass(frozen=True)
class ResultSettings:
    results_dir: str = _setting(kinds.PATH, "The folder in which each run gets a folder.", default="results")
    bucket: str | None = _setting(
        kinds.TEXT,
        "A Cloud Storage bucket, perhaps with a folder, such as C(gs://my-results/hpa). The run's folder is copied "
        "there, also if the run is invalid or misses a threshold.",
    )
    bigquery_table: str | None = _setting(
        kinds.TEXT, "A table that gets the samples, as C(dataset.table) or C(project.dataset.table)."
    )
    run_id: str | None = _setting(
        kinds.matching(LABEL_NAME, "at most 63 letters, digits and inner dots, dashes or underscores"),
        "The run's id. By default the time and four random digits. For a teardown, the run whose resources go.",
    )
    resume: bool | None = _setting(
        kinds.BOOLEAN,
        "Go on with the series that O(run_id) names: keep its valid runs, and measure the others. If it has no folder "
        "yet, it begins as usual.",
    )
    owner: str = _setting(kinds.TEXT, "The C(owner) of the samples. By default your user name.")
    metadata: dict[str, Any] | None = _setting(
        kinds.then(kinds.TEXT_DICTIONARY, _check_metadata), "More metadata for every sample."
    )
    collapse_labels: bool = _setting(
        kinds.BOOLEAN,
        "In the JSON file, give metadata as PerfKitBenchmarker's C(labels) string and not as an object.",
        default=True,
    )
    full_samples: bool = _setting(
        kinds.BOOLEAN, "Put the samples of every second into C(hpa_bench_samples) as well.", default=False
    )

    @property
    def uploads(self) -> bool:
        return bool(self.bucket or self.bigquery_table)

    @property
    def run_dir(self) -> str | None:
        """The folder of the run, or of the series."""
        return str(Path(self.results_dir, self.run_id)) if self.run_id else None


def with_owner(results: ResultSettings) -> ResultSettings:
    try:
        return replace(results, owner=results.owner or getpass.getuser())
    except (KeyError, OSError):  # A container's user may have no name.
        return replace(results, owner="")


def with_new_folder(results: ResultSettings) -> ResultSettings:
    """With a run id, whose folder can be made and, unless the series is resumed, does not exist yet."""
    if results.resume and not results.run_id:
        raise InputError("hpa_bench_resume needs hpa_bench_run_id, the name of the series' folder.")
    run_id = results.run_id or time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(2)
    directory = Path(results.results_dir).absolute() / run_id
    parent = next(each for each in directory.parents if os.path.lexists(each))
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise InputError(f"Results cannot be written under {parent}. Set hpa_bench_results_dir.")
    if directory.exists() and not results.resume:
        raise InputError(f"{directory} already exists. Choose another hpa_bench_run_id, or set hpa_bench_resume=true.")
    return replace(results, run_id=run_id, results_dir=str(directory.parent))
