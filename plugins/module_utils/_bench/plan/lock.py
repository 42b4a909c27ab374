"""Keeps two playbooks on one machine from sharing a local cluster or a results folder."""

from __future__ import annotations

import errno
import hashlib
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack

from ..._errors import InputError

_HOLD = "import os, sys, time\nwhile os.path.exists('/proc/' + sys.argv[1]): time.sleep(0.2)"


def lock(wanted: Mapping[str, str], playbook: int) -> None:
    """Hold each lock until the process `playbook` ends, however it ends. `wanted` has advice for each that is taken.

    A lock is a name among Linux's abstract sockets, which leaves no file. Each task has a process of its own, so a
    small one stays behind to hold the names.
    """
    if sys.platform != "linux":
        return
    with ExitStack() as stack:
        held = []
        for what, advice in wanted.items():
            of_this_playbook = _take(f"{what} for {playbook}", stack)
            if not of_this_playbook:
                continue  # An earlier run of the same playbook has it.
            exclusive = _take(what, stack)
            if not exclusive:
                raise InputError(f"Another run is using {what}. Wait for its end, or {advice}.")
            held += [of_this_playbook.fileno(), exclusive.fileno()]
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
