"""What runs on the hub beside the control plane: the metrics API, the load balancer and DNS."""

from __future__ import annotations

import inspect
import json
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any

from .._files import write_private
from .._kube.resources import Object, Resource
from .addresses import Addresses
from .control_plane import DOMAIN, ControlPlane
from .daemons import balancer, init, metrics, readings, rest
from .node_servers import kube_proxy, node_name
from .pki import CLUSTER_CA, PROXY_CA
from .programs import Programs
from .server import Server, command

METRICS_API = f"{metrics.VERSION}.{metrics.GROUP}"
_METRICS_PORT = 4443
_RBAC = "rbac.authorization.k8s.io"
# Each add-on's permissions: API group, resources and verbs.
_PERMISSIONS = {
    "metrics": [("", ["nodes", "pods"], ["list"]), ("", ["nodes/metrics"], ["get"])],
    "balancer": [("", ["services"], ["list", "watch"]), ("", ["services/status"], ["patch"])],
    "coredns": [
        ("", ["endpoints", "namespaces", "pods", "services"], ["list", "watch"]),
        ("discovery.k8s.io", ["endpointslices"], ["list", "watch"]),
    ],
}
_COREFILE = """\
{domain} in-addr.arpa {{
    bind {address}
    errors
    kubernetes {domain} in-addr.arpa {{
        kubeconfig "{kubeconfig}" local
        pods insecure
    }}
}}
. {{
    bind {address}
    errors
    {others}
}}
"""


def copy_daemons(directory: Path) -> None:
    """Copy the daemons' code, since the collection's files may be in a zip that is about to be deleted."""
    for module in (init, rest, readings, metrics, balancer):
        name = module.__name__.rpartition(".")[2]
        write_private(directory / "daemons" / f"{name}.py", inspect.getsource(module))


def init_command(directory: Path, programs: Programs) -> list[str]:
    return [str(programs.python), "-I", str(directory / "daemons/init.py")]


@dataclass(frozen=True)
class Addons:
    directory: Path
    programs: Programs
    control: ControlPlane
    addresses: Addresses

    def issue_credentials(self) -> None:
        pki = self.control.pki
        pki.issue("metrics", "scalebench:metrics", hosts=["metrics.kube-system.svc"])
        pki.issue("balancer", "scalebench:balancer")
        pki.enrol("coredns", "scalebench:coredns", self.control.url)
        pki.enrol("kube-proxy", "system:kube-proxy", self.control.url)

    def servers(self, metrics_resolution: float, route_out: bool) -> list[Server]:
        pki = self.control.pki
        return [
            self._daemon(
                "metrics", resolution=metrics_resolution, listen=_METRICS_PORT, callers_ca=str(pki.cert(PROXY_CA))
            ),
            self._daemon("balancer", pool=str(self.addresses.balancers)),
            self._dns(route_out),
            # This kube-proxy is the load balancer: all traffic from the host passes the hub. It is no node's,
            # but it will not start without naming one.
            kube_proxy(self.programs, pki, node_name(1), self.addresses.block),
        ]

    def _daemon(self, name: str, **settings: object) -> Server:
        pki = self.control.pki
        api = {"host": str(self.control.address), "port": self.control.port, "ca": str(pki.cert(CLUSTER_CA))}
        identity = {"cert": str(pki.cert(name)), "key": str(pki.key(name))}
        argv = [str(self.programs.python), "-m", f"daemons.{name}", json.dumps(api | identity | settings)]
        return Server(name, argv, env={"PYTHONPATH": str(self.directory)})

    def _dns(self, route_out: bool) -> Server:
        config = self.directory / "Corefile"
        text = _COREFILE.format(
            domain=DOMAIN,
            address=self.addresses.hub,
            kubeconfig=self.control.pki.kubeconfig("coredns"),
            others=f"forward . {self.addresses.uplink_resolver}"
            if route_out
            else "template ANY ANY {\n        rcode NXDOMAIN\n    }",
        )
        return Server("coredns", command(self.programs.node / "bin/coredns", conf=config), {config: text})


def objects(hub: IPv4Address, ca_bundle: str) -> list[tuple[str, Object]]:
    """What the add-ons need in the cluster, each with the path of its collection."""

    def make(api_version: str, kind: str, name: str, **fields: Any) -> tuple[str, Object]:
        path = Resource(api_version, kind, f"{kind.lower()}s", kind in ("Service", "EndpointSlice")).path("kube-system")
        return path, {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}

    found = []
    for addon, permissions in _PERMISSIONS.items():
        name = f"scalebench:{addon}"
        rules = [{"apiGroups": [group], "resources": kinds, "verbs": verbs} for group, kinds, verbs in permissions]
        role, user = ({"apiGroup": _RBAC, "kind": kind, "name": name} for kind in ("ClusterRole", "User"))
        found.append(make(f"{_RBAC}/v1", "ClusterRole", name, rules=rules))
        found.append(make(f"{_RBAC}/v1", "ClusterRoleBinding", name, roleRef=role, subjects=[user]))
    ports = [{"name": "https", "port": _METRICS_PORT}]
    found.append(make("v1", "Service", "metrics", spec={"ports": ports}))
    endpoints = [{"addresses": [str(hub)], "conditions": {"ready": True}}]
    path, backend = make(
        "discovery.k8s.io/v1", "EndpointSlice", "metrics", addressType="IPv4", ports=ports, endpoints=endpoints
    )
    backend["metadata"]["labels"] = {"kubernetes.io/service-name": "metrics"}
    registration = {
        "group": metrics.GROUP,
        "version": metrics.VERSION,
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
        "service": {"namespace": "kube-system", "name": "metrics", "port": _METRICS_PORT},
        "caBundle": ca_bundle,
    }
    return [*found, (path, backend), make("apiregistration.k8s.io/v1", "APIService", METRICS_API, spec=registration)]
