"""Everything that a cluster runs, installed side by side into the cache."""

from __future__ import annotations

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .._errors import HostError
from . import control_plane, distro, image_build
from .cache import entry, fill
from .conda import install_packages, prefix_of
from .host import search_path
from .wait import Waiter

NODE_PACKAGES = ("runc==1.4.1", "cni-plugins==1.3.0", "coredns==1.8.4")
PYTHON_PACKAGES = ("python==3.12.15",)
_FROM_DISTRIBUTION = ("containerd", "iptables", "iproute2")
_FOR_ROUTE_OUT = ("slirp4netns",)
_FROM_HOST = ("nsenter", "mount", "umount", "ldd")


@dataclass(frozen=True)
class Programs:
    kubernetes: Path  # a directory of programs
    node: Path  # a conda prefix
    python: Path
    images: list[Path]
    path: str  # the servers' PATH
    uplink_path: str

    def find(self, name: str) -> Path:
        found = shutil.which(name, path=f"{self.path}:{self.uplink_path}")
        if not found:
            raise HostError(f"`{name}` is neither in the cache nor on the PATH.")
        return Path(found)


def kubectl(cache: Path) -> Path:
    return prefix_of(control_plane.PACKAGES, cache) / "bin/kubectl"


def check(route_out: bool) -> None:
    """Raise if something is missing that `install` cannot get."""
    if absent := [name for name in _FROM_HOST if not shutil.which(name, path=search_path())]:
        raise HostError(f"The local cluster needs {', '.join(absent)} on the PATH, from util-linux and glibc.")
    distro.missing(_FROM_DISTRIBUTION + (_FOR_ROUTE_OUT if route_out else ()))
    if route_out and not Path("/dev/net/tun").exists():
        raise HostError("route_out needs /dev/net/tun, which is missing on this machine.")


def install(cache: Path, route_out: bool, waiter: Waiter) -> Programs:
    def python_and_images() -> tuple[Path, Path]:
        prefix = install_packages(PYTHON_PACKAGES, cache, waiter)
        images = entry(cache, "images", [prefix.name, image_build.RECIPE])
        return prefix, fill(images, lambda directory: image_build.build(prefix, directory, waiter), waiter)

    with ThreadPoolExecutor() as pool:
        kubernetes = pool.submit(install_packages, control_plane.PACKAGES, cache, waiter)
        node = pool.submit(install_packages, NODE_PACKAGES, cache, waiter)
        unpacked = pool.submit(distro.provide, _FROM_DISTRIBUTION, cache, waiter)
        uplink = pool.submit(distro.provide, _FOR_ROUTE_OUT if route_out else (), cache, waiter)
        python, images = python_and_images()
    # Not the caller's whole PATH: a later call with another one would restart the servers.
    found = [shutil.which(name, path=search_path()) for name in ("containerd", "iptables", "ip", *_FROM_HOST)]
    directories = [*unpacked.result(), node.result() / "bin", *(Path(each).parent for each in found if each)]
    return Programs(
        kubernetes=kubernetes.result() / "bin",
        node=node.result(),
        python=python / "bin/python3",
        images=[images / "pause.tar", images / "workload.tar"],
        path=":".join(dict.fromkeys(map(str, [*directories, "/usr/sbin", "/usr/bin", "/sbin", "/bin"]))),
        uplink_path=":".join(map(str, [*uplink.result(), search_path()])),
    )
