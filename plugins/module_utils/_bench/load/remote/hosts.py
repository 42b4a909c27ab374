"""Workers on this machine, or on hosts at the far end of an SSH session. The session is all that connects them."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from ...model.record import Line
from ..child import Child

# Unbuffered, so that what follows the first line is left for the worker.
_START = "import json,sys;o=json.loads(open(0,'rb',0,closefd=False).readline());exec(o['boot']);sys.exit(main(o))"
_CLEANUP_SECONDS = 5
# By default sshd takes ten sessions on one connection, and drops logins when over ten more are under way.
_SHARED_SESSIONS, _LOGIN_SECONDS = 10, 0.3

CONTROLLER = {"name": "controller", "ssh": [], "python": sys.executable}


class Hosts:
    """Each of `hosts` is what the module `hpa_load_host` returned."""

    def __init__(self, hosts: Sequence[Mapping[str, Any]], each: int) -> None:
        self._hosts = {
            host["name"] + (f"/{number + 1}" if each > 1 else ""): host for host in hosts for number in range(each)
        }
        self.names, self._each = list(self._hosts), each

    def start(self, bundle: Line, stack: ExitStack) -> None:
        self._order = json.dumps({key: bundle[key] for key in ("boot", "code", "locust")}).encode()
        self._stack = stack

    def connect(self, name: str, on_line: Callable[[bytes | None], None]) -> Child:
        host = self._hosts[name]
        if host["ssh"] and self.names.index(name) % self._each >= _SHARED_SESSIONS:
            time.sleep(_LOGIN_SECONDS)
        command = [host["python"], "-B", "-P", "-c", _START]
        child = Child([*host["ssh"], shlex.join(command)] if host["ssh"] else command, on_line)
        self._stack.callback(child.close, _CLEANUP_SECONDS)
        child.send(self._order)
        return child

    def node(self, name: str) -> None:
        return None
