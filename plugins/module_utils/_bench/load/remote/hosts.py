"""Workers on this machine, or on hosts at the far end of an SSH session. The session is all that connects them."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import TypedDict

from ..child import Child, OnLine
from ..engine.protocol import Bundle

# Reads the bundle and runs its boot.py. Unbuffered, so that what follows the first line is left for the worker.
_START = "import json,sys;o=json.loads(open(0,'rb',0,closefd=False).readline());exec(o['boot']);sys.exit(main(o))"
_CLEANUP_SECONDS = 5
# By default sshd takes ten sessions on one connection, and drops logins when over ten more are under way.
_SHARED_SESSIONS = 10
_LOGIN_SECONDS = 0.3


class Host(TypedDict):
    """What the module `hpa_load_host` returns."""

    name: str
    ssh: list[str]  # The command that logs in. Empty for this machine.
    python: str


CONTROLLER = Host(name="controller", ssh=[], python=sys.executable)


class HostLauncher:
    def __init__(self, hosts: Sequence[Host], workers_each: int) -> None:
        self._workers: dict[str, tuple[Host, int]] = {}  # By name: its host, and its number there.
        for host in hosts:
            for number in range(1, workers_each + 1):
                name = f"{host['name']}/{number}" if workers_each > 1 else host["name"]
                self._workers[name] = (host, number)
        self.names = list(self._workers)

    def launch(self, bundle: Bundle, listeners: Mapping[str, OnLine], stack: ExitStack) -> dict[str, Child]:
        first_line = json.dumps({"boot": bundle["boot"], "code": bundle["code"], "locust": bundle["locust"]}).encode()
        children = {}
        for name, (host, number) in self._workers.items():
            if host["ssh"] and number > _SHARED_SESSIONS:
                time.sleep(_LOGIN_SECONDS)
            child = Child(_command(host), listeners[name])
            stack.callback(child.close, _CLEANUP_SECONDS)
            child.send(first_line)
            children[name] = child
        return children

    def node_of(self, name: str) -> None:
        return None


def _command(host: Host) -> list[str]:
    python = [host["python"], "-B", "-P", "-c", _START]
    return [*host["ssh"], shlex.join(python)] if host["ssh"] else python
