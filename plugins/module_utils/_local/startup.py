"""The steps that bring a cluster to its settings. Each leaves alone what already runs as it should."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from ipaddress import IPv4Network
from pathlib import Path

from .._errors import DeadlineError
from .._kube.client import Client
from .._kube.options import Connection
from .._kube.resources import NODES
from . import addons, archives
from .addresses import Addresses
from .archives import Archive
from .control_plane import ControlPlane
from .image_store import ImageStore, snapshotter_for
from .machine import Machine
from .network import Network
from .node_servers import NodeServers, node_name
from .pki import CLUSTER_CA, Pki
from .programs import Programs
from .readiness import Readiness
from .settings import Settings
from .site import Record, Site
from .wait import Waiter


class Startup:
    def __init__(self, site: Site, settings: Settings, programs: Programs, waiter: Waiter) -> None:
        self.site, self.settings, self.programs, self.waiter = site, settings, programs, waiter
        self.hub = site.machine("hub")
        self.nodes = {number: site.machine(node_name(number)) for number in range(1, settings.nodes + 1)}
        self.booted: dict[str, float] = {}
        self.changed = False
        self._pki = Pki(site.private / "pki")
        self._network = Network(self.hub, programs, waiter)
        self._snapshotter = snapshotter_for(site.directory, Path("/proc/self/mounts").read_text())

    def run(self, found: Record | None, kept_nodes: Sequence[str], images: Sequence[Archive]) -> Record:
        """`found` is None for a new cluster. Nodes other than `kept_nodes` are made from nothing."""
        settings = self.settings
        addresses = Addresses(IPv4Network(found.block)) if found else self._make_hub()
        control = ControlPlane(
            self.programs.kubernetes, self._pki, self.hub.directory / "etcd", addresses.hub, addresses.services
        )
        extras = addons.Addons(self.site.private, self.programs, control, addresses)
        if not found:
            control.issue_credentials(self.site.name)
            extras.issue_credentials()
        self.changed |= self.hub.serve(self.programs, [control.etcd(), control.api_server()])
        if found:
            kept_nodes = self._registered(kept_nodes)

        # The nodes and their images need no API server, so they are made while it starts.
        plans = {
            number: NodeServers(number, node.directory, self.programs, self._pki, addresses)
            for number, node in self.nodes.items()
        }
        for number, node in self.nodes.items():
            if node.name not in kept_nodes:
                self._boot(node)
                self._network.connect_node(node, number, addresses)
                plans[number].issue_credentials(control.url)
            self.changed |= node.serve(self.programs, [plans[number].containerd(self._snapshotter)])
        self._import([*archives.read_all(self.programs.images), *images])
        self._set_route_out(addresses)

        self._wait("the API server", Readiness(self._client).api, self.hub, "kube-apiserver")
        if not found:
            self._register_addons(addresses)
        for number, node in self.nodes.items():
            servers = [plans[number].kubelet(settings.metrics_resolution), plans[number].kube_proxy()]
            self.changed |= node.serve(self.programs, servers)
        controllers = [control.controller_manager(settings.hpa_sync_period), control.scheduler()]
        self.changed |= self.hub.serve(
            self.programs, controllers + extras.servers(settings.metrics_resolution, settings.route_out)
        )
        self.changed |= self.site.publish_kubeconfig(self._pki.kubeconfig("admin"))
        return Record(
            str(addresses.block),
            str(settings.cache),
            settings.nodes,
            settings.metrics_resolution,
            settings.hpa_sync_period,
        )

    def wait_ready(self) -> None:
        booted = {node.name: self.booted.get(node.name, 0) for node in self.nodes.values()}
        last = self.nodes[self.settings.nodes]
        self._wait("the cluster to be ready", lambda: Readiness(self._client).cluster(booted), last, "kubelet")
        for machine in (self.hub, *self.nodes.values()):
            self._wait_for_proxy(machine)

    def forget_node(self, name: str, waiter: Waiter) -> None:
        path = NODES.path(name=name)
        if self._client.get(path, waiter.deadline):
            self._client.request("DELETE", path, waiter.deadline)

    @cached_property
    def _client(self) -> Client:
        connection = Connection(kubeconfig=str(self._pki.kubeconfig("admin")), use_environment=False)
        return Client(connection, self.waiter.task)

    def _registered(self, names: Sequence[str]) -> list[str]:
        """A kubelet registers only once, so a node whose object was deleted has to be made again."""
        self._wait("the API server", Readiness(self._client).api, self.hub, "kube-apiserver")
        return [name for name in names if self._client.get(NODES.path(name=name), self.waiter.deadline)]

    def _make_hub(self) -> Addresses:
        self.site.private.mkdir(mode=0o700)
        addons.copy_daemons(self.site.private)
        self._boot(self.hub)
        return self._network.connect_host(self.site.link)

    def _boot(self, machine: Machine) -> None:
        self.waiter.task.waiting(f"Starting {machine.name}")
        machine.remove(self.waiter)
        self.booted[machine.name] = time.time()
        init = addons.init_command(self.site.private, self.programs)
        machine.boot(init, [self.site.private, self.settings.cache], self.waiter)

    def _import(self, images: Sequence[Archive]) -> None:
        for node in self.nodes.values():
            store = ImageStore(node, self.programs, self.waiter, self._snapshotter)
            self._wait(f"containerd on {node.name}", store.unreachable, node, "containerd")
            store.add(images)

    def _set_route_out(self, addresses: Addresses) -> None:
        if not self.settings.route_out:
            self.site.uplink.remove(self.waiter)
        elif not self.site.uplink.processes():
            self._network.open_route_out(self.site.uplink, addresses)

    def _register_addons(self, addresses: Addresses) -> None:
        ca_bundle = base64.b64encode(self._pki.cert(CLUSTER_CA).read_bytes()).decode()
        for collection, obj in addons.objects(addresses.hub, ca_bundle):
            self._client.request(
                "PATCH",
                f"{collection}/{obj['metadata']['name']}",
                self.waiter.deadline,
                query={"fieldManager": "scalebench"},
                body=obj,
                content_type="application/apply-patch+yaml",
            )

    def _wait_for_proxy(self, machine: Machine) -> None:
        """Wait for kube-proxy's rules. It calls itself healthy before it has written one."""

        def no_rules() -> str | None:
            rules = machine.run(self.programs, self.waiter, ["iptables-save", "-t", "nat"])
            return None if "default/kubernetes" in rules else "it has no rule for the kubernetes Service"

        self._wait(f"kube-proxy on {machine.name}", no_rules, machine, "kube-proxy")

    def _wait(self, what: str, obstacle: Callable[[], str | None], machine: Machine, suspect: str) -> None:
        """Any server that ends meanwhile fails the wait at once. A timeout quotes the log of `suspect`."""

        def any_obstacle() -> str | None:
            late = [each.not_running() for each in (self.hub, *self.nodes.values())]
            return next(filter(None, late), None) or obstacle()

        try:
            self.waiter.until(what, any_obstacle)
        except DeadlineError as error:
            raise DeadlineError(
                f"{error} The log of {suspect} on {machine.name} ends:\n{machine.log(suspect)}"
            ) from error
