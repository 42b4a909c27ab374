"""The settings that choose a benchmark's cluster. Each provider declares its own beside them."""

from __future__ import annotations

from dataclasses import dataclass

from ..model import kinds
from ..model.setting import setting
from .providers.registry import PROVIDERS


@dataclass(frozen=True)
class ClusterSettings:
    provider: str = setting(
        kinds.choice(*PROVIDERS),
        " ".join(f"V({name}) {provider.description}." for name, provider in PROVIDERS.items()),
        default=next(iter(PROVIDERS)),
    )
    cluster_name: str | None = setting(
        kinds.TEXT,
        "The name of the local cluster, by default C(scalebench), or of Google's, by default C(scalebench-) and the "
        "run's id. For an existing one, only a label for the samples.",
    )
    keep_cluster: bool = setting(
        kinds.BOOLEAN,
        "Leave a cluster that the run started. The workload is removed all the same.",
        default=False,
        identity=False,
    )
