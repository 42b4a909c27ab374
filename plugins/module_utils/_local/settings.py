"""What the caller asks for, checked before anything is changed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from .._errors import InputError
from .node_size import ALL

# Each node takes about a dozen of the 128 inotify instances that the kernel grants root by default.
MOST_NODES = 8
_LEAST_SECONDS = {"metrics_resolution": 1, "hpa_sync_period": 1, "node_boot_delay": 0, "node_idle_time": 1}


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?", name):
        raise InputError(
            f"A cluster's name has 1 to 40 lower-case letters, digits and inner hyphens, which {name!r} does not."
        )


@dataclass(frozen=True)
class Settings:
    cache: Path
    nodes: int
    route_out: bool
    metrics_resolution: float
    hpa_sync_period: float
    images: list[Path] = field(default_factory=list)
    max_nodes: int = 0  # Without the node autoscaler.
    node_cpu: str = ALL
    node_memory: str = ALL
    node_boot_delay: float = 0
    node_idle_time: float = 30

    @property
    def most_nodes(self) -> int:
        return max(self.nodes, self.max_nodes)

    def __post_init__(self) -> None:
        if not 1 <= self.nodes <= MOST_NODES:
            raise InputError(f"nodes must be from 1 to {MOST_NODES}, not {self.nodes}.")
        if self.max_nodes and not self.nodes <= self.max_nodes <= MOST_NODES:
            raise InputError(
                f"max_nodes must be from nodes, which is {self.nodes}, to {MOST_NODES}, not {self.max_nodes}. "
                "0 turns the node autoscaler off."
            )
        for option, least in _LEAST_SECONDS.items():
            if not least <= getattr(self, option) <= 3600:
                raise InputError(f"{option} must be from {least} to 3600 seconds, not {getattr(self, option):g}.")
        if self.cache.exists() and not self.cache.is_dir():
            raise InputError(f"cache_dir {self.cache} is not a directory.")
        if ":" in str(self.cache):
            raise InputError(f"cache_dir {self.cache} cannot be on a PATH, because it has a colon in it.")
        # Nodes have these of their own, and the cache is mounted on top.
        if str(self.cache) in ("/", "/run", "/var", "/var/lib", "/var/log"):
            raise InputError(f"cache_dir must be a directory of its own, such as {self.cache / 'scalebench'}.")
