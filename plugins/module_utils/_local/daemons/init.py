"""Makes a machine out of new namespaces, and stays in it as process 1, keeping its servers running.

Started as root with the machine's directory as its argument. The command returns when the machine is up.
No mount, and so no file that kubelet or containerd writes under /run or /var, shows on the host.
"""

from __future__ import annotations

import ctypes
import json
import os
import resource
import signal
import socket
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

NEW_NAMESPACES = 0x20000 | 0x2000000 | 0x4000000 | 0x8000000 | 0x20000000 | 0x40000000  # mnt cgroup uts ipc pid net
MS_BIND, MS_REC, MS_SLAVE, MS_SHARED, MNT_DETACH = 0x1000, 0x4000, 0x80000, 0x100000, 2
CGROUPS = Path("/sys/fs/cgroup")
# kubelet sets these, and they belong to the whole kernel. It gets plain files in their place.
GLOBAL_SYSCTLS = (
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
)
# Defaults that the new network namespace may have inherited from the host.
NETWORK_SYSCTLS = {"ipv4/ip_forward": "1", "ipv4/conf/all/rp_filter": "0", "ipv4/conf/default/rp_filter": "0"}
RESTART_SECONDS = 1


def call(function: str, *arguments: str | Path | int | None) -> None:
    values = [os.fsencode(each) if isinstance(each, str | Path) else each for each in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*values):
        raise OSError(ctypes.get_errno(), f"{function}{arguments}: {os.strerror(ctypes.get_errno())}")


def mount(kind: str, target: Path, options: str | None = None) -> None:
    target.mkdir(parents=True, exist_ok=True)
    call("mount", kind, target, kind, 0, options)


def bind(source: str | Path, target: Path) -> None:
    call("mount", source, target, None, MS_BIND, None)


def cover(target: Path, name: str, text: str) -> None:
    """Show `text` in place of a file of the host."""
    stand_in = Path("/run/covers") / name
    stand_in.write_text(text)
    bind(stand_in, target)


def hide_host(directory: Path, settings: dict[str, Any]) -> None:
    resolver = Path("/etc/resolv.conf").resolve()
    kept = {Path(path): os.open(path, os.O_PATH) for path in settings["keep"]}
    for name in ("lib", "log", "tmp"):
        (directory / "var" / name).mkdir(parents=True, exist_ok=True)
    (directory / "var/run").symlink_to("/run")
    bind(directory / "var", Path("/var"))
    mount("tmpfs", Path("/run"), "mode=755")
    Path("/run/covers").mkdir()
    for path, descriptor in kept.items():
        path.mkdir(parents=True, exist_ok=True)
        bind(f"/proc/self/fd/{descriptor}", path)
        os.close(descriptor)
    if resolver.is_relative_to("/run") or resolver.is_relative_to("/var"):
        resolver.parent.mkdir(parents=True, exist_ok=True)
        resolver.touch()
    if resolver.exists():
        cover(resolver, "resolv.conf", "")  # filled in once the machine has its addresses


def mount_cgroups(hierarchies: dict[str, str]) -> None:
    """Show the machine's own cgroup as the root, and move to a leaf so that the root can have controllers."""
    call("umount2", "/sys", MNT_DETACH)
    mount("sysfs", Path("/sys"))
    if str(CGROUPS) not in hierarchies:
        mount("tmpfs", CGROUPS, "mode=755")
    for path, controllers in hierarchies.items():
        root, leaf = Path(path), Path(path, "system")
        mount("cgroup" if controllers else "cgroup2", root, controllers or None)
        for alias in {*root.name.split(",")} - {root.name}:
            root.with_name(alias).symlink_to(root.name)
        leaf.mkdir()
        (leaf / "cgroup.procs").write_text("0")
    if str(CGROUPS) in hierarchies:
        available = (CGROUPS / "cgroup.controllers").read_text().split()
        (CGROUPS / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in available))


def mount_proc() -> None:
    call("umount2", "/proc", MNT_DETACH)
    mount("proc", Path("/proc"))
    for path in (Path("/proc/sys", name) for name in GLOBAL_SYSCTLS):
        if path.exists():
            cover(path, path.name, path.read_text())
    for name, value in NETWORK_SYSCTLS.items():
        Path("/proc/sys/net", name).write_text(value)


@dataclass
class Child:
    digest: str = ""
    pid: int = 0
    crashes: int = 0
    not_before: float = 0
    stopping: bool = False


class Supervisor:
    """Runs what `servers.json` lists, rereads it on SIGHUP, and reports in `status.json`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.children: dict[str, Child] = {}

    def run(self) -> NoReturn:
        while True:
            self.reap()
            for name, server in json.loads((self.directory / "servers.json").read_text()).items():
                self.reconcile(name, server)
            draft = self.directory / "status.draft"
            draft.write_text(json.dumps({name: vars(child) for name, child in self.children.items()}))
            draft.replace(self.directory / "status.json")
            all_run = all(child.pid for child in self.children.values())
            signal.sigtimedwait({signal.SIGHUP, signal.SIGCHLD}, 3600 if all_run else RESTART_SECONDS / 4)

    def reap(self) -> None:
        while True:
            try:
                pid, _status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            for child in self.children.values():
                if child.pid == pid:
                    if not child.stopping:
                        child.crashes += 1
                        child.not_before = time.monotonic() + RESTART_SECONDS
                    child.pid, child.stopping = 0, False

    def reconcile(self, name: str, server: dict[str, Any]) -> None:
        child = self.children.setdefault(name, Child())
        if child.pid and child.digest != server["digest"]:
            child.stopping = True
            os.kill(child.pid, signal.SIGKILL)
        elif not child.pid and time.monotonic() >= child.not_before:
            child.digest = server["digest"]
            child.pid = os.fork()
            if not child.pid:
                self.become(name, server)

    def become(self, name: str, server: dict[str, Any]) -> NoReturn:
        try:
            log_to(self.directory / f"{name}.log")
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execve(server["argv"][0], server["argv"], server["env"])
        except OSError as error:
            print(error, file=sys.stderr, flush=True)
        finally:
            os._exit(127)


def log_to(path: Path) -> None:
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)


def main(directory: Path) -> None:
    settings = json.loads((directory / "machine.json").read_text())
    os.umask(0o022)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    call("unshare", NEW_NAMESPACES)
    # As a slave, the machine lets go of what the host unmounts, and passes nothing back.
    call("mount", None, "/", None, MS_REC | MS_SLAVE, None)
    socket.sethostname(settings["hostname"])
    hide_host(directory, settings)
    mount_cgroups(settings["hierarchies"])
    heard, tell = os.pipe()
    if os.fork():
        os.close(tell)
        os._exit(0 if os.read(heard, 1) else 1)
    os.setsid()
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP, signal.SIGCHLD})
    mount_proc()
    call("mount", None, "/", None, MS_REC | MS_SHARED, None)  # for volumes that propagate mounts
    log_to(directory / "init.log")
    os.write(tell, b".")
    Supervisor(directory).run()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
