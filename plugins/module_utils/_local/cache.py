"""The cache of programs and images. An entry is either finished or built again from nothing."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from .wait import Waiter

FINISHED = ".finished"


def default_cache() -> Path:
    """Root's cache is outside its home, so that whoever called sudo can run the kubectl in it."""
    if os.geteuid() == 0:
        return Path("/var/cache/scalebench")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scalebench"


def entry(cache: Path, label: str, inputs: Iterable[str]) -> Path:
    digest = hashlib.sha256("\n".join(inputs).encode()).hexdigest()
    return cache / f"{label}-{digest[:12]}"


def fill(path: Path, build: Callable[[Path], None], waiter: Waiter) -> Path:
    """Have `build` fill the entry at `path`, unless that has been done."""
    if (path / FINISHED).exists():
        return path
    path.mkdir(parents=True, exist_ok=True)
    with waiter.lock(path, "another installation"):
        if not (path / FINISHED).exists():
            for leftover in path.iterdir():
                if leftover.is_dir() and not leftover.is_symlink():
                    shutil.rmtree(leftover)
                else:
                    leftover.unlink()
            build(path)
            (path / FINISHED).touch()
    return path
