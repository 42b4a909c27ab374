"""Whether this machine can run the local cluster. Standard library only, so it can be asked first."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from .._errors import HostError

ELSEWHERE = "benchmark a cluster that you already have, with hpa_bench_provider=existing"
NEEDS_ROOT = (
    "The local cluster needs root, to make namespaces and cgroups. Run the playbook as root, or use `become` "
    f"(sudo without a password, or --ask-become-pass), or {ELSEWHERE}."
)


def check_can_start(become_possible: bool) -> None:
    """For an unprivileged caller that will become root later. `become_possible` says that it has a way to."""
    _require_linux()
    if os.geteuid() != 0 and not become_possible and not _sudo_works():
        raise HostError(NEEDS_ROOT)


def require_root() -> None:
    _require_linux()
    if os.geteuid() != 0:
        raise HostError(NEEDS_ROOT)


def _require_linux() -> None:
    if not sys.platform.startswith("linux"):
        raise HostError(f"The local cluster needs Linux, and this is {sys.platform}. Instead, {ELSEWHERE}.")


def _sudo_works() -> bool:
    if not shutil.which("sudo"):
        return False
    try:
        return subprocess.run(["sudo", "-n", "true"], capture_output=True, timeout=10).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def search_path() -> str:
    """The PATH, plus the directories that sudo or a plain user's PATH may leave out."""
    usual = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"]
    return ":".join(dict.fromkeys(part for part in [*os.get_exec_path(), *usual] if part.startswith("/")))
