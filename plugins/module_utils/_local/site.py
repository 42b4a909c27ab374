"""All that a cluster has on the host: a directory, a cgroup and a link. Their names follow from the cluster's."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any

from .._errors import InputError
from .._files import write_private
from .._kube.client import Client
from .._kube.options import Connection
from .._kube.resources import NODES
from .._task import Task
from . import cgroups, network
from .archives import Archive
from .cgroups import Cgroup
from .machine import Machine
from .pki import Pki
from .settings import Settings, check_name
from .wait import Waiter

_MARKER = ".scalebench-cluster"
_LINK_PREFIX = "sbk"


@dataclass(frozen=True)
class Record:
    """Written when a start has finished. A cluster without one was interrupted."""

    block: str
    cache: str
    nodes: int
    metrics_resolution: float
    hpa_sync_period: float
    route_out: bool = False
    max_nodes: int = Settings.max_nodes
    node_cpu: str = Settings.node_cpu
    node_memory: str = Settings.node_memory
    node_boot_delay: float = Settings.node_boot_delay
    node_idle_time: float = Settings.node_idle_time
    archives: list[dict[str, Any]] = field(default_factory=list)  # The copies of the user's, in the order of import.

    @classmethod
    def of(cls, settings: Settings, block: str, archives: list[Archive]) -> Record:
        kept = [asdict(each) | {"path": str(each.path)} for each in archives]
        return cls(block=block, cache=str(settings.cache), archives=kept, **_plain_settings(settings))

    @property
    def settings(self) -> Settings:
        return Settings(cache=Path(self.cache), **_plain_settings(self))

    @property
    def images(self) -> list[Archive]:
        return [Archive(Path(each["path"]), each["digest"], each["names"]) for each in self.archives]


def _plain_settings(holder: Settings | Record) -> dict[str, Any]:
    return {each.name: getattr(holder, each.name) for each in fields(Settings) if each.name not in ("cache", "images")}


class Site:
    def __init__(self, name: str, state_dir: Path) -> None:
        check_name(name)
        self.name = name
        self.directory = state_dir.resolve() / f"scalebench-{name}"
        self.private = self.directory / "private"
        self.kubeconfig = self.directory / "kubeconfig"
        digest = hashlib.sha256(os.fsencode(self.directory)).hexdigest()[:10]
        self.cgroup = Cgroup.of_cluster(f"{name}-{digest}")
        self.uplink = self.cgroup / "uplink"
        self.autoscaler = self.cgroup / "autoscaler"
        self.pki = Pki(self.private / "pki")
        self.link = f"{_LINK_PREFIX}{digest}"

    def machine(self, name: str) -> Machine:
        return Machine(name, self.private / name, self.cgroup / name)

    def client(self, task: Task) -> Client:
        return Client(Connection(kubeconfig=str(self.pki.kubeconfig("admin")), use_environment=False), task)

    def remove_node(self, name: str, waiter: Waiter) -> None:
        """End the node with any pods that it has, and delete its object."""
        self.machine(name).remove(waiter)
        client, path = self.client(waiter.task), NODES.path(name=name)
        if client.get(path, waiter.deadline):
            client.request("DELETE", path, waiter.deadline)

    def exists(self) -> bool:
        return os.path.lexists(self.directory) or (sys.platform == "linux" and bool(self.cgroup.directories()))

    def check_is_ours(self) -> None:
        """An empty directory passes: a start may have been killed before it wrote the marker."""
        path = self.directory
        try:
            status = path.lstat()
            roots_directory = stat.S_ISDIR(status.st_mode) and status.st_uid == 0
            names = [each.name for each in path.iterdir()] if roots_directory else []
        except FileNotFoundError:
            return
        if not roots_directory or (names and _MARKER not in names):
            raise InputError(
                f"{path} was not made by local_cluster, so it is left alone. Use another name or state_dir."
            )

    @contextmanager
    def locked(self, waiter: Waiter) -> Iterator[None]:
        """Have the directory, made if need be, to ourselves."""
        while True:
            with suppress(FileExistsError):
                self.directory.mkdir(mode=0o711)
            self.check_is_ours()
            with waiter.lock(self.directory, f"another call for the cluster {self.name}") as descriptor:
                # The call before us may have removed it.
                if self.directory.exists() and os.path.samestat(os.fstat(descriptor), self.directory.stat()):
                    (self.directory / _MARKER).touch()
                    yield
                    return

    def record(self) -> Record | None:
        path = self.private / "record.json"
        return Record(**json.loads(path.read_text())) if path.exists() else None

    def save(self, record: Record) -> None:
        write_private(self.private / "record.json", json.dumps(asdict(record)))

    def publish_kubeconfig(self, source: Path) -> bool:
        """Give it to whoever called sudo. Returns whether that changed anything."""
        text, user = source.read_text(), int(os.environ.get("SUDO_UID", "0"))
        # A later call by root itself does not take the file away from its user.
        if self.kubeconfig.exists() and user in (0, self.kubeconfig.stat().st_uid):
            return False
        write_private(self.kubeconfig, text)
        os.chown(self.kubeconfig, user, int(os.environ.get("SUDO_GID", "0")))
        return True

    def clear(self, waiter: Waiter) -> None:
        """Remove everything but the locked directory. Mounts and namespaces end with the processes."""
        (self.private / "record.json").unlink(missing_ok=True)
        self.cgroup.remove(waiter)
        network.delete_link(self.link)
        cgroups.release(waiter)
        for path in self.directory.glob("*"):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name != _MARKER:
                path.unlink()

    def remove(self, waiter: Waiter) -> None:
        self.clear(waiter)
        if self.directory.exists():  # Someone may have deleted all of state_dir under a running cluster.
            (self.directory / _MARKER).unlink()
            self.directory.rmdir()


def cgroup_serving(host: str) -> Cgroup | None:
    """The cgroup of the local cluster whose API server has that address, if there is one. It needs no root."""
    with suppress(OSError):
        for route in Path("/proc/net/route").read_text().splitlines()[1:]:
            link, destination = route.split()[:2]
            address = IPv4Address(int(destination, 16).to_bytes(4, sys.byteorder))
            if link.startswith(_LINK_PREFIX) and str(address) == host:
                pattern = f"*-{link.removeprefix(_LINK_PREFIX)}"
                found = (each for parent in Cgroup(Path(cgroups.PARENT)).directories() for each in parent.glob(pattern))
                return next((Cgroup.of_cluster(each.name) for each in found), None)
    return None
