"""The labels by which a run's resources are found again. Standard library only."""

from __future__ import annotations

import hashlib
import re

RUN = "scalebench-run"
OWNER = "scalebench-owner"
# Labels get copied along with a cluster or a disk, so these two hold the name of what the run made.
CLUSTER = "scalebench-cluster"
DISK = "scalebench-disk"


def of(run_id: str, owner: str, cluster: str) -> dict[str, str]:
    return {RUN: label_value(run_id), OWNER: label_value(owner), CLUSTER: cluster}


def label_value(text: str) -> str:
    """The text itself where Google allows it. Otherwise a hash keeps `Ann` apart from `ann`."""
    return text if re.fullmatch(r"[a-z0-9_-]{0,63}", text) else _shortened(text, 63)


def resource_name(run_id: str) -> str:
    """A name for the run's cluster and repository."""
    name = f"scalebench-{run_id}"
    return name if re.fullmatch(r"[a-z0-9-]{0,39}[a-z0-9]", name) else _shortened(name, 40)


def bucket_name(repository_url: str) -> str:
    """The bucket of the run's build, as the role names it."""
    return f"scalebench-{hashlib.sha256(repository_url.encode()).hexdigest()[:24]}"


def _shortened(text: str, length: int) -> str:
    plain = re.sub(r"[^a-z0-9]+", "-", text.lower())[: length - 9].strip("-")
    return f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}".lstrip("-")
