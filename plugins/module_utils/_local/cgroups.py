"""The cgroups that hold every process of a cluster, on v1 and v2. They are how we know what is ours to end."""

from __future__ import annotations

import errno
import os
import re
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .._errors import HostError
from .wait import Waiter

ROOT = Path("/sys/fs/cgroup")
PARENT = "scalebench.kube"
NEEDED = ("cpu", "cpuset", "memory", "pids")
# On PARENT: the controllers that we switched on in the host's root, for the last cluster to switch off.
_SWITCHED_ON = "trusted.scalebench.controllers"


def hierarchies(mounts: str, memberships: str) -> dict[Path, str]:
    """Each mounted hierarchy with its v1 controllers ("" for v2), from /proc/self/mounts and /proc/self/cgroup."""
    known = [line.split(":")[1] for line in memberships.splitlines()]
    found = {}
    for line in mounts.splitlines():
        _source, path, kind, options = line.split(" ")[:4]
        if ROOT not in (Path(path), Path(path).parent):
            continue
        if kind == "cgroup2":
            found[Path(path)] = ""
        elif kind == "cgroup":
            found |= {Path(path): each for each in known if set(each.split(",")) <= set(options.split(","))}
    return {ROOT: ""} if ROOT in found else found


def mounted() -> dict[Path, str]:
    return hierarchies(Path("/proc/self/mounts").read_text(), Path("/proc/self/cgroup").read_text())


def check() -> None:
    found = mounted()
    offered = (
        (ROOT / "cgroup.controllers").read_text().split() if ROOT in found else ",".join(found.values()).split(",")
    )
    if missing := [name for name in NEEDED if name not in offered]:
        raise HostError(f"The local cluster needs these cgroup controllers under {ROOT}: {', '.join(missing)}.")
    if not all(os.access(path, os.W_OK) for path in found):
        raise HostError(f"The local cluster needs to write under {ROOT}. In a container, run it privileged.")


@dataclass(frozen=True)
class Cgroup:
    """The same path in each hierarchy."""

    path: Path

    @classmethod
    def of_cluster(cls, identity: str) -> Cgroup:
        return cls(Path(PARENT, identity))

    def __truediv__(self, name: str) -> Cgroup:
        return Cgroup(self.path / name)

    def directories(self) -> list[Path]:
        return [root / self.path for root in mounted() if (root / self.path).is_dir()]

    def create(self, waiter: Waiter) -> None:
        with waiter.lock(ROOT, "another cluster's cgroups"):
            for root, controllers in mounted().items():
                for level in (*reversed(self.path.parents[:-1]), self.path):
                    directory = root / level
                    directory.mkdir(exist_ok=True)
                    if root == ROOT:
                        _hand_down_controllers(directory)
                    elif "cpuset" in controllers.split(","):
                        for name in ("cpuset.cpus", "cpuset.mems"):
                            (directory / name).write_text((directory.parent / name).read_text())
                        (directory / "cgroup.clone_children").write_text("1")

    def join(self) -> None:
        """Move the calling process here. Done between fork and exec, no program of ours ever runs outside."""
        for root in mounted():
            (root / self.path / "cgroup.procs").write_text("0")

    def processes(self) -> set[int]:
        found: set[int] = set()
        for directory in self._tree():
            with suppress(OSError):  # removed meanwhile
                found.update(map(int, (directory / "cgroup.procs").read_text().split()))
        return found - {0}  # stands for a process that is outside our PID namespace

    def cpu_seconds(self) -> float:
        """The CPU time that its processes have used, those that have ended included."""
        for directory in self.directories():
            with suppress(OSError):  # Each hierarchy has at most one of the two.
                return int((directory / "cpuacct.usage").read_text()) / 1e9
            with suppress(OSError):
                if found := re.search(r"^usage_usec (\d+)", (directory / "cpu.stat").read_text(), re.MULTILINE):
                    return int(found[1]) / 1e6
        return 0

    def remove(self, waiter: Waiter) -> None:
        """End every process in and below this cgroup, and remove it."""

        def remaining() -> str | None:
            processes = self.processes()
            for pid in processes:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            for directory in self._tree():
                with suppress(OSError):  # still busy; the next pass tries again
                    if (freezer := directory / "freezer.state").exists():
                        freezer.write_text("THAWED")
                    directory.rmdir()
            return f"{len(processes)} processes are left in {self.path}" if self.directories() else None

        waiter.until("the cluster's processes to end", remaining)

    def _tree(self) -> list[Path]:
        return [Path(path) for top in self.directories() for path, _, _ in os.walk(top, topdown=False)]


def _hand_down_controllers(directory: Path) -> None:
    control = directory.parent / "cgroup.subtree_control"
    missing = [name for name in NEEDED if name not in control.read_text().split()]
    if directory.parent != ROOT:
        missing = (directory.parent / "cgroup.controllers").read_text().split()
    elif missing:
        os.setxattr(directory, _SWITCHED_ON, " ".join({*_switched_on(directory), *missing}).encode())
    try:
        control.write_text(" ".join(f"+{name}" for name in missing))
    except OSError as error:
        raise HostError(
            f"Could not switch on {', '.join(missing)} in {control}: {error.strerror}. "
            "In a container, move its processes out of its root cgroup first."
        ) from error


def _switched_on(directory: Path) -> list[str]:
    return os.getxattr(directory, _SWITCHED_ON).decode().split() if _SWITCHED_ON in os.listxattr(directory) else []


def release(waiter: Waiter) -> None:
    """If no cluster is left, remove what the clusters share."""
    with waiter.lock(ROOT, "another cluster's cgroups"):
        for directory in Cgroup(Path(PARENT)).directories():
            if any(child.is_dir() for child in directory.iterdir()):
                continue
            controllers = _switched_on(directory) if directory.parent == ROOT else ()
            for name in controllers:
                (directory / "cgroup.subtree_control").write_text(f"-{name}")
                try:
                    (ROOT / "cgroup.subtree_control").write_text(f"-{name}")
                except OSError as error:
                    if error.errno != errno.EBUSY:  # Busy: something else has come to use it.
                        raise
            directory.rmdir()
