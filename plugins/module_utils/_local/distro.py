"""Programs missing from conda-forge: those on the PATH, or else the distribution's, unpacked into the cache."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from .._errors import HostError
from .cache import entry, fill
from .host import search_path
from .wait import Waiter, tail

_PROGRAMS = {
    "containerd": ("containerd", "containerd-shim-runc-v2", "ctr"),
    "iptables": tuple(f"{family}{tool}" for family in ("iptables", "ip6tables") for tool in ("", "-save", "-restore")),
    "iproute2": ("ip",),
    "slirp4netns": ("slirp4netns",),
}
# Dependencies that we have from elsewhere, or that must match the host's loader.
_NOT_UNPACKED = ("runc", "libc6")
# Private lists and downloads, and none of the hooks that would tell the system about them.
_APT_CONF = """\
Dir::State::Lists "{work}/lists";
Dir::Cache "{work}";
Dir::Cache::Archives "{work}/archives";
Debug::NoLocking "true";
APT::Sandbox::User "root";
Acquire::Languages "none";
Acquire::Retries "3";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
Acquire::IndexTargets::deb::CNF::DefaultEnabled "false";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Install::Pre-Invoke;
#clear APT::Install::Post-Invoke-Success;
"""


def missing(packages: Sequence[str]) -> list[str]:
    """Those of `packages` that are missing on the host. Raises if we have no way to get them."""
    path = search_path()
    absent = [name for name in packages if not all(shutil.which(each, path=path) for each in _PROGRAMS[name])]
    if absent and not (shutil.which("apt-get", path=path) and shutil.which("dpkg-deb", path=path)):
        rpms = " ".join(absent).replace("iproute2", "iproute")
        raise HostError(
            f"The local cluster needs {', '.join(absent)} on the PATH, and can fetch them only where there is apt. "
            f"Install them, for example with `dnf install {rpms}` or `pacman -S {' '.join(absent)}`."
        )
    return absent


def provide(packages: Sequence[str], cache: Path, waiter: Waiter) -> list[Path]:
    """The directories to put in front of the PATH so that the programs of `packages` are found."""
    if not (absent := missing(packages)):
        return []
    release = platform.freedesktop_os_release()
    path = entry(cache, absent[0], [release["ID"], release.get("VERSION_ID", ""), os.uname().machine, *absent])
    return [fill(path, lambda path: _unpack(absent, path, waiter), waiter) / "bin"]


def _unpack(packages: Sequence[str], path: Path, waiter: Waiter) -> None:
    waiter.task.say(f"Unpacking {', '.join(packages)} from the distribution into the cache")
    work, root = path / "apt", path / "root"
    for name in ("lists/partial", "archives/partial"):
        (work / name).mkdir(parents=True)
    (work / "apt.conf").write_text(_APT_CONF.format(work=work))
    apt = ["apt-get", "--quiet", "--yes", f"--config-file={work / 'apt.conf'}"]
    env = {**os.environ, "PATH": search_path()}
    # One broken source among the host's fails the update, though the others may have all that we need.
    updated = waiter.run("apt-get update", [*apt, "update"], env=env, check=False)
    download = [*apt, "install", "--download-only", "--reinstall", "--no-install-recommends", *packages]
    try:
        waiter.run(f"the download of {', '.join(packages)}", download, env=env)
    except HostError as error:
        raise HostError(f"{error}\nBefore that, apt-get update said:\n{tail(updated, 5)}") from error
    for archive in (work / "archives").glob("*.deb"):
        if archive.name.partition("_")[0] not in _NOT_UNPACKED:
            waiter.run(f"the unpacking of {archive.name}", ["dpkg-deb", "--extract", archive, root], env=env)
    shutil.rmtree(work)
    (path / "bin").mkdir()
    for package in packages:
        for program in _PROGRAMS[package]:
            (path / "bin" / program).write_text(_launcher(program, root))
            (path / "bin" / program).chmod(0o755)


def _launcher(program: str, root: Path) -> str:
    """A script that runs an unpacked program with the libraries that were unpacked beside it."""
    libraries = [*root.glob("usr/lib/*-linux-*"), *root.glob("lib/*-linux-*")]
    binary, arguments = ("xtables-nft-multi", [program]) if program in _PROGRAMS["iptables"] else (program, [])
    found = shutil.which(binary, path=":".join(str(root / part) for part in ("usr/bin", "usr/sbin", "bin", "sbin")))
    if not found:
        raise HostError(f"The distribution's packages did not bring {binary}. Install it on the PATH.")
    env = {"LD_LIBRARY_PATH": libraries, "XTABLES_LIBDIR": [*root.glob("usr/lib/*/xtables")]}
    settings = [f"{name}={shlex.quote(':'.join(map(str, paths)))}" for name, paths in env.items() if paths]
    return f'#!/bin/sh\n{" ".join(settings)} exec {shlex.join([found, *arguments])} "$@"\n'
