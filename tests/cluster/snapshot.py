"""What the local cluster might leave on the host, in a form that can be compared."""

import socket
from contextlib import suppress
from pathlib import Path

FOLDERS = ("/etc", "/etc/cni", "/opt", "/run", "/run/netns", "/usr/libexec", "/var/lib", "/var/log")
# Counters, and limits that the kernel tunes by itself.
MOVING_SYSCTLS = ("kernel/ns_last_pid", "kernel/perf_event_max_sample_rate", "vm/stat_refresh")


def sysctls():
    found = set()
    for path in Path("/proc/sys").rglob("*"):
        with suppress(OSError):  # Some can only be written.
            if path.is_file() and path.stat().st_mode & 0o200 and not str(path).endswith(MOVING_SYSCTLS):
                found.add(f"{path}={path.read_text(errors='replace')}")
    return found


def cgroups():
    """The top of each hierarchy. Further down, the host's own services come and go."""
    root = Path("/sys/fs/cgroup")
    if (root / "cgroup.controllers").exists():
        return {*map(str, root.glob("*/")), (root / "cgroup.subtree_control").read_text()}
    return set(map(str, root.glob("*/*/")))


def processes():
    """The namespaces in use, and each process that is in another network namespace or names a cluster."""
    found, own = set(), Path("/proc/self/ns/net").readlink()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has ended.
            spaces = {kind: (process / "ns" / kind).readlink() for kind in ("net", "pid", "cgroup")}
            command = (process / "cmdline").read_text(errors="replace").replace("\0", " ")
            found.update(map(str, spaces.values()))
            if spaces["net"] != own or "/scalebench-test" in command or "slirp4netns --configure" in command:
                found.add(f"{process.name} {command}")
    return found


def take():
    return {
        "sysctls": sysctls(),
        "mounts": set(Path("/proc/self/mounts").read_text().splitlines()),
        "links": {name for _, name in socket.if_nameindex()},
        "routes": set(Path("/proc/net/route").read_text().splitlines()),
        "cgroups": cgroups(),
        "processes": processes(),
        "folders": {str(path) for folder in FOLDERS for path in Path(folder).glob("*") if path.is_dir()},
    }


def changes_since(before):
    now = take()
    changes = {kind: now[kind] ^ before[kind] for kind in now}
    # A kernel module that was loaded on demand brings sysctls of its own.
    changes["sysctls"] &= before["sysctls"]
    return {kind: sorted(found) for kind, found in changes.items() if found}
