"""The steps that bring a cluster to its settings. Each leaves alone what already runs as it should."""

from __future__ import annotations

import base64
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from ipaddress import IPv4Network
from pathlib import Path

from .._errors import DeadlineError
from .._kube.client import Client
from .._kube.resources import NODES
from . import addons, archives
from .addresses import Addresses
from .archives import Archive
from .control_plane import ControlPlane
from .image_store import ImageStore, snapshotter_for
from .machine import Machine
from .network import Network
from .node_servers import NodeServers, node_name
from .pki import CLUSTER_CA
from .programs import Programs
from .readiness import Readiness
from .settings import Settings
from .site import Record, Site
from .wait import Waiter


class Startup:
    """`numbers` are those of the nodes to work on."""

    def __init__(
        self, site: Site, settings: Settings, programs: Programs, waiter: Waiter, numbers: Iterable[int]
    ) -> None:
        self.site, self.settings, self.programs, self.waiter = site, settings, programs, waiter
        self.hub = site.machine("hub")
        self.nodes = {number: site.machine(node_name(number)) for number in numbers}
        self.booted: dict[str, float] = {}
        self.changed = False
        self._pki = site.pki
        self._network = Network(self.hub, programs, waiter)
        self._snapshotter = snapshotter_for(site.directory, Path("/proc/self/mounts").read_text())

    def run(self, found: Record | None, images: Sequence[Archive]) -> Addresses:
        """`found` is None for a new cluster. A node that does not run, or has no object, is made from nothing."""
        settings = self.settings
        addresses = Addresses(IPv4Network(found.block)) if found else self._make_hub()
        control = self._control_plane(addresses)
        extras = addons.Addons(self.site.private, self.programs, control, addresses)
        if not found:
            control.issue_credentials(self.site.name)
            extras.issue_credentials()
        self.changed |= self.hub.serve(self.programs, [control.etcd(), control.api_server()])
        # The nodes and their images need no API server, so they are made while it starts.
        self._make_nodes(addresses, self._working_nodes() if found else (), images)
        self._set_route_out(addresses)

        self._wait("the API server", Readiness(self._client).api, self.hub, "kube-apiserver")
        if not found:
            self._register_addons(addresses)
        self._start_kubelets(addresses)
        controllers = [control.controller_manager(settings.hpa_sync_period), control.scheduler()]
        self.changed |= self.hub.serve(
            self.programs, controllers + extras.servers(settings.metrics_resolution, settings.route_out)
        )
        self.changed |= self.site.publish_kubeconfig(self._pki.kubeconfig("admin"))
        return addresses

    def wait_ready(self) -> None:
        booted = {node.name: self.booted.get(node.name, 0) for node in self.nodes.values()}
        last = self.nodes[max(self.nodes)]
        self._wait("the cluster to be ready", lambda: Readiness(self._client).cluster(booted), last, "kubelet")
        for machine in (self.hub, *self.nodes.values()):
            self._wait_for_proxy(machine)

    def add_nodes(self, cluster: Record, not_before: float) -> None:
        """Make the nodes for a running cluster, start their kubelets no sooner than that, and wait until Ready."""
        addresses, clock = Addresses(IPv4Network(cluster.block)), self.waiter.task.clock
        self._make_nodes(addresses, (), cluster.images)
        clock.sleep(not_before - clock.now())
        self._start_kubelets(addresses)
        last = self.nodes[max(self.nodes)]
        self._wait("the new nodes", lambda: Readiness(self._client).nodes(self.booted), last, "kubelet")

    @cached_property
    def _client(self) -> Client:
        return self.site.client(self.waiter.task)

    def _control_plane(self, addresses: Addresses) -> ControlPlane:
        data = self.hub.directory / "etcd"
        return ControlPlane(self.programs.kubernetes, self._pki, data, addresses.hub, addresses.services)

    def _servers(self, number: int, addresses: Addresses) -> NodeServers:
        return NodeServers(number, self.nodes[number].directory, self.programs, self._pki, addresses)

    def _working_nodes(self) -> list[str]:
        """A kubelet registers only once, so a node whose object was deleted has to be made again."""
        self._wait("the API server", Readiness(self._client).api, self.hub, "kube-apiserver")
        running = (node.name for node in self.nodes.values() if node.is_up())
        return [name for name in running if self._client.get(NODES.path(name=name), self.waiter.deadline)]

    def _make_nodes(self, addresses: Addresses, kept: Sequence[str], images: Sequence[Archive]) -> None:
        for number, node in self.nodes.items():
            servers = self._servers(number, addresses)
            if node.name not in kept:
                self._boot(node)
                self._network.connect_node(node, number, addresses)
                servers.issue_credentials(self._control_plane(addresses).url)
            self.changed |= node.serve(self.programs, [servers.containerd(self._snapshotter)])
        self._import([*archives.read_all(self.programs.images), *images])

    def _start_kubelets(self, addresses: Addresses) -> None:
        for number, node in self.nodes.items():
            servers = self._servers(number, addresses)
            self.changed |= node.serve(self.programs, [servers.kubelet(self.settings), servers.kube_proxy()])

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
