"""Runs helm and kustomize: the user's own if it is on the PATH, else conda-forge's."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Sequence

from ..._errors import HostError, InputError
from ..._local.cache import default_cache
from ..._local.conda import install_packages
from ..._local.wait import Waiter, tail

PACKAGES = {"helm": "kubernetes-helm==4.2.0", "kustomize": "kustomize==5.8.1"}


def find(name: str, waiter: Waiter) -> str:
    if found := shutil.which(name):
        return found
    if sys.platform != "linux":
        raise HostError(f"Install {name}, and put it on the PATH.")
    try:
        return str(install_packages([PACKAGES[name]], default_cache(), waiter) / "bin" / name)
    except (HostError, OSError) as error:
        raise HostError(f"{name} is not on the PATH, and could not be installed. {error}") from error


def output_of(name: str, arguments: Sequence[str], source: str, waiter: Waiter, stdin: bytes = b"") -> bytes:
    """What the program prints for `source`, which is a chart or a kustomization."""
    pipe = subprocess.PIPE
    with subprocess.Popen([find(name, waiter), *arguments], stdin=pipe, stdout=pipe, stderr=pipe) as process:
        unsent: bytes | None = stdin
        try:
            while True:
                try:
                    output, errors = process.communicate(unsent, timeout=2)
                    break
                except subprocess.TimeoutExpired:
                    unsent = None
                    waiter.tick(f"{name} to render {source}", "it is still running")
        finally:
            process.kill()
    if process.returncode:
        raise InputError(f"{name} cannot render {source}:\n{tail(errors.decode(errors='replace'))}")
    return output
