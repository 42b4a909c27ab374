"""Keeps two playbooks on one machine from sharing a local cluster or a results folder."""

from __future__ import annotations

import errno
import hashlib
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from ..._errors import InputError

_HOLD = "import os, sys, time\nwhile os.path.exists('/proc/' + sys.argv[1]): time.sleep(0.2)"


def claim_for(plan: Mapping[str, Any], playbook: int) -> None:
    """Until the process `playbook` ends, however it ends.

    A claim is a name among Linux's abstract sockets, which leaves no file. Each task has a process of its own, so a
    small one stays behind to hold the names.
    """
    if sys.platform != "linux":
        return
    wanted = {f"the folder {plan['run_dir']}": "choose another hpa_bench_run_id"}
    if plan["provider"] == "local":
        cluster = f"the local cluster {plan['cluster_name'] or 'scalebench'}"
        wanted[cluster] = "choose another hpa_bench_cluster_name, if the two may share this machine's cores"
    with ExitStack() as stack:
        held = []
        for what, way_out in wanted.items():
            if not (ours := _take(f"{what} for {playbook}", stack)):
                continue  # An earlier run of the same playbook has it.
            if not (only := _take(what, stack)):
                raise InputError(f"Another run is using {what}. Wait for its end, or {way_out}.")
            held += [ours.fileno(), only.fileno()]
        null = subprocess.DEVNULL
        command = [sys.executable, "-IS", "-c", _HOLD, str(playbook)]
        subprocess.Popen(command, pass_fds=held, stdin=null, stdout=null, stderr=null, cwd="/")


def _take(what: str, stack: ExitStack) -> socket.socket | None:
    name = stack.enter_context(socket.socket(socket.AF_UNIX))
    try:
        name.bind(f"\0scalebench.kube/{hashlib.sha256(what.encode(errors='replace')).hexdigest()}")
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return name
