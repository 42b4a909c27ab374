"""Installs conda-forge packages into the cache, without conda."""

from __future__ import annotations

import asyncio
import importlib.util
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .._errors import HostError
from .cache import entry, fill
from .wait import Waiter

CHANNEL = "conda-forge"


def prefix_of(specs: Sequence[str], cache: Path) -> Path:
    return entry(cache, re.split(r"[^\w-]", specs[0])[0], [os.uname().machine, *specs])


def install_packages(specs: Sequence[str], cache: Path, waiter: Waiter) -> Path:
    """Return a prefix that holds these packages, such as `["k6==1.2.3"]`. Their programs are in its `bin`."""
    return fill(prefix_of(specs, cache), lambda prefix: _install(specs, prefix, waiter), waiter)


def _install(specs: Sequence[str], prefix: Path, waiter: Waiter) -> None:
    if importlib.util.find_spec("rattler") is None:
        raise HostError(
            f"Installing the cluster's programs needs py-rattler: {sys.executable} -m pip install py-rattler"
        )
    waiter.task.say(f"Installing {', '.join(specs)} from {CHANNEL}")
    # Downloads are part of the unfinished entry, so nothing of an interrupted one is used again.
    downloads = prefix / ".downloads"

    async def supervise() -> None:
        work = asyncio.create_task(_solve_and_link(specs, prefix, downloads))
        while not (await asyncio.wait([work], timeout=1))[0]:
            waiter.tick(f"packages from {CHANNEL}", "still installing")
        # rattler's errors have no common base class.
        if error := work.exception():
            raise HostError(f"Could not install {', '.join(specs)} from {CHANNEL}: {error}") from error

    asyncio.run(supervise())
    shutil.rmtree(downloads)


async def _solve_and_link(specs: Sequence[str], prefix: Path, downloads: Path) -> None:
    import rattler

    client = rattler.Client([rattler.networking.RetryMiddleware(3)])
    records = await rattler.solve(
        [CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", client=client, show_progress=False)
