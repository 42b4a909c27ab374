"""The hub or a node: namespaces, a cgroup and a directory, with daemons/init.py as process 1."""

from __future__ import annotations

import json
import os
import shutil
import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Address
from pathlib import Path
from typing import IO, Any

from .._errors import HostError
from .._files import write_private
from . import cgroups
from .cgroups import Cgroup
from .programs import Programs
from .server import Server
from .wait import Waiter, tail


def _nested_pids(process: int | str) -> list[str]:
    """A process's id in each PID namespace from that of /proc inwards."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
    except OSError:
        return []
    return status.partition("NSpid:")[2].partition("\n")[0].split()


@dataclass
class Machine:
    name: str
    directory: Path
    cgroup: Cgroup
    _wanted: dict[str, str] = field(default_factory=dict)
    _earlier_crashes: dict[str, int] = field(default_factory=dict)

    def find_init(self) -> int | None:
        """The id of the machine's process 1. It is looked up in our cgroup each time, since ids are reused."""
        depth = len(_nested_pids("self"))
        return next((pid for pid in (self.cgroup / "system").processes() if _nested_pids(pid)[depth:] == ["1"]), None)

    def is_up(self) -> bool:
        """It runs, and its setup got as far as the first server."""
        return bool(self.find_init() and self._read("servers.json"))

    def runs(self, server: str) -> bool:
        """It is up, and its setup got as far as that server."""
        return bool(self.find_init()) and server in self._read("servers.json")

    def sees(self, directory: Path) -> bool:
        inside = Path(f"/proc/{self.pid}/root{directory}")
        return directory.exists() and inside.exists() and inside.samefile(directory)

    @property
    def pid(self) -> int:
        if pid := self.find_init():
            return pid
        raise HostError(f"{self.name} has stopped. Its log ends:\n{self.log('init')}")

    def boot(self, init: Sequence[str], keep: Sequence[Path], waiter: Waiter) -> None:
        """`keep` are the host's directories that must stay visible, though they may be under /var or /run."""
        settings = {
            "hostname": self.name,
            "keep": sorted(map(str, keep)),
            "hierarchies": {str(path): controllers for path, controllers in cgroups.mounted().items()},
        }
        write_private(self.directory / "machine.json", json.dumps(settings))
        write_private(self.directory / "servers.json", "{}")
        self.cgroup.create(waiter)
        waiter.run(f"the setup of {self.name}", [*init, self.directory], env={}, before=self.cgroup.join)

    def use_nameserver(self, address: IPv4Address) -> None:
        Path(f"/proc/{self.pid}/root/run/covers/resolv.conf").write_text(f"nameserver {address}\n")

    def remove(self, waiter: Waiter) -> None:
        self.cgroup.remove(waiter)
        if self.directory.exists():
            shutil.rmtree(self.directory)

    def run(
        self,
        programs: Programs,
        waiter: Waiter,
        argv: Sequence[str | Path],
        *,
        stdin: IO[bytes] | None = None,
        check: bool = True,
        what: str = "",
    ) -> str:
        """Run a program inside, to its end."""
        return waiter.run(
            (what or f"`{' '.join(map(str, argv))}`") + f" on {self.name}",
            [programs.find("nsenter"), f"--target={self.pid}", "--mount", "--net", "--pid", "--", *argv],
            stdin=stdin,
            env={"PATH": programs.path},
            before=(self.cgroup / "system").join,
            check=check,
        )

    def outdated(self, servers: Sequence[Server]) -> list[Server]:
        """Those that do not run as given."""
        listed = self._read("servers.json")
        return [server for server in servers if listed.get(server.name, {}).get("digest") != server.digest]

    def serve(self, programs: Programs, servers: Sequence[Server]) -> bool:
        """Start these servers, or restart those that have changed. Returns whether there were any."""
        listed, status, outdated = self._read("servers.json"), self._read("status.json"), self.outdated(servers)
        for server in servers:
            self._wanted[server.name] = server.digest
            self._earlier_crashes.setdefault(server.name, status.get(server.name, {}).get("crashes", 0))
        for server in outdated:
            for path, text in server.files.items():
                write_private(path, text)
            env = {"PATH": programs.path, "TMPDIR": "/var/tmp", **server.env}
            listed[server.name] = {"argv": server.argv, "env": env, "digest": server.digest}
        if outdated:
            write_private(self.directory / "servers.json", json.dumps(listed))
        os.kill(self.pid, signal.SIGHUP)
        return bool(outdated)

    def not_running(self) -> str | None:
        """A server given to `serve` that has yet to start. Raises if one has ended since."""
        status = self._read("status.json")
        for name in self._wanted.keys() & status.keys():
            if status[name]["crashes"] > self._earlier_crashes[name]:
                raise HostError(f"{name} on {self.name} ended. Its log ends:\n{self.log(name)}")
        for name, digest in self._wanted.items():
            if name not in status or not status[name]["pid"] or status[name]["digest"] != digest:
                return f"{name} on {self.name} has not started"
        return None

    def log(self, name: str) -> str:
        path = self.directory / f"{name}.log"
        return tail(path.read_text(errors="replace")) if path.exists() else "(no log)"

    def _read(self, name: str) -> dict[str, Any]:
        path = self.directory / name
        return dict(json.loads(path.read_text())) if path.exists() else {}
