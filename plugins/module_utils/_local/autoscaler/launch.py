"""Starts the node autoscaler as a process of the cluster, which outlives the call."""

from __future__ import annotations

import inspect
import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from ..._errors import HostError
from ..._files import write_private
from ..host import search_path
from ..site import Record, Site
from ..wait import Waiter, tail
from . import daemon

# Our own package is that of module_utils, and its copy gets this name.
_COPY = "scalebench_utils"
_ROOT = __name__.rsplit(".", 3)[0]


def _copy_code(directory: Path) -> None:
    """Copy the modules of ours that are loaded, since the collection may be in a zip that is about to be deleted."""
    for name, module in list(sys.modules.items()):
        inner = name.removeprefix(_ROOT)
        if not f"{name}.".startswith(f"{_ROOT}.") or inner.startswith("._bench"):
            continue
        path = directory.joinpath(_COPY, *inner.split("."))
        if hasattr(module, "__path__"):
            write_private(path / "__init__.py", "")
        else:
            write_private(path.with_suffix(".py"), inspect.getsource(module))


def start(site: Site, record: Record, waiter: Waiter) -> None:
    """It runs under this same Python, which has the libraries for Kubernetes and for certificates."""
    site.autoscaler.remove(waiter)
    directory = site.private / "autoscaler"
    _copy_code(directory)
    site.autoscaler.create(waiter)
    module = _COPY + daemon.__name__.removeprefix(_ROOT)
    libraries = [path for path in sys.path if Path(path).is_absolute() and Path(path).is_dir()]
    log = site.private / "autoscaler.log"
    with log.open("ab") as file:
        begins = file.tell()
        process = subprocess.Popen(
            [sys.executable, "-B", "-m", module, site.name, site.directory.parent, json.dumps(asdict(record))],
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            env={"PATH": search_path(), "PYTHONPATH": os.pathsep.join(libraries)},
            cwd=directory,
            start_new_session=True,
            preexec_fn=site.autoscaler.join,
        )

    def not_started() -> str | None:
        has_ended = process.poll() is not None
        printed = log.read_bytes()[begins:].decode(errors="replace")
        if has_ended:
            raise HostError(f"The node autoscaler ended. Its log ends:\n{tail(printed)}")
        return None if daemon.STARTED in printed else "it has not reached the API server"

    waiter.until("the node autoscaler", not_started)
