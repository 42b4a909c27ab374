"""What the caller asks for, checked before anything is changed."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .._errors import InputError

# Each node takes about a dozen of the 128 inotify instances that the kernel grants root by default.
MOST_NODES = 8


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?", name):
        raise InputError(
            f"A cluster's name has 1 to 40 lower-case letters, digits and inner hyphens, which {name!r} does not."
        )


@dataclass(frozen=True)
class Settings:
    cache: Path
    nodes: int
    images: list[Path]
    route_out: bool
    metrics_resolution: float
    hpa_sync_period: float

    def __post_init__(self) -> None:
        if not 1 <= self.nodes <= MOST_NODES:
            raise InputError(f"nodes must be from 1 to {MOST_NODES}, not {self.nodes}.")
        for option in ("metrics_resolution", "hpa_sync_period"):
            if not 1 <= getattr(self, option) <= 3600:
                raise InputError(f"{option} must be from 1 to 3600 seconds, not {getattr(self, option):g}.")
        if self.cache.exists() and not self.cache.is_dir():
            raise InputError(f"cache_dir {self.cache} is not a directory.")
        if ":" in str(self.cache):
            raise InputError(f"cache_dir {self.cache} cannot be on a PATH, because it has a colon in it.")
        # Nodes have these of their own, and the cache is mounted on top.
        if str(self.cache) in ("/", "/run", "/var", "/var/lib", "/var/log"):
            raise InputError(f"cache_dir must be a directory of its own, such as {self.cache / 'scalebench'}.")
