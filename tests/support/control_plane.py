"""A real etcd, API server and controller manager on loopback. Needs no root, and has no nodes."""

from __future__ import annotations

import json
import secrets
import socket
import ssl
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from http.client import HTTPException, HTTPSConnection
from ipaddress import IPv4Network
from pathlib import Path

from ansible_collections.scalebench.kube.plugins.module_utils._files import write_private
from ansible_collections.scalebench.kube.plugins.module_utils._local import control_plane
from ansible_collections.scalebench.kube.plugins.module_utils._local.cache import default_cache
from ansible_collections.scalebench.kube.plugins.module_utils._local.conda import install_packages
from ansible_collections.scalebench.kube.plugins.module_utils._local.pki import CLUSTER_CA, ETCD_CA, Pki
from ansible_collections.scalebench.kube.plugins.module_utils._local.server import Server, command
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter, tail
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class ControlPlane:
    def __init__(self, directory: Path, api_flags: Sequence[str] = (), controller_flags: Sequence[str] = ()) -> None:
        """The flags come last, so they count over the usual ones."""
        self.directory = directory
        self._api_flags, self._controller_flags = api_flags, controller_flags
        self.bin = install_packages(control_plane.PACKAGES, default_cache(), Waiter(Task(), 600)) / "bin"
        self.port, etcd_port, peer_port, self._spare_port = free_ports(4)
        self._pki = Pki(directory / "pki")
        self._plan = control_plane.ControlPlane(
            bin=self.bin,
            pki=self._pki,
            data=directory / "etcd",
            address=control_plane.LOOPBACK,
            services=IPv4Network("10.96.0.0/20"),
            port=self.port,
            etcd_port=etcd_port,
            etcd_peer_port=peer_port,
        )
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self.server = self._plan.url
        self.kubeconfig = self._pki.kubeconfig("admin")
        self.ca_cert = self._pki.cert(CLUSTER_CA)
        self.token = secrets.token_hex(16)
        self._plan.issue_credentials("test")
        write_private(directory / "tokens.csv", f"{self.token},token-admin,token-admin,system:masters\n")

    def start(self) -> None:
        with ExitStack() as on_failure:
            on_failure.callback(self.stop)
            self._spawn(self._plan.etcd())
            self.start_api_server()
            # At its default of 20 requests a second, the controller manager would set the pace of everything.
            controllers = self._plan.controller_manager(kube_api_qps=500, kube_api_burst=500)
            self._spawn(replace(controllers, argv=[*controllers.argv, *self._controller_flags]))
            self._wait_for("/api/v1/namespaces/default/serviceaccounts/default")
            on_failure.pop_all()

    def stop(self) -> None:
        for name in reversed(list(self._processes)):
            self._kill(name)

    def start_api_server(self) -> None:
        self._serve("kube-apiserver", self._plan)

    def stop_api_server(self) -> None:
        """As in a crash: open connections are cut."""
        self._kill("kube-apiserver")

    def start_spare_api_server(self) -> str:
        """A second one on the same etcd, which the controllers do not use. Returns its URL."""
        plan = replace(self._plan, port=self._spare_port)
        self._serve("spare-apiserver", plan)
        return plan.url

    def stop_spare_api_server(self) -> None:
        self._kill("spare-apiserver")

    def compact(self) -> None:
        """Make etcd forget all but its current revision. The API server's watch cache remembers until it restarts."""
        etcdctl = command(
            self.bin / "etcdctl",
            endpoints=self._plan.etcd_url,
            cacert=self._pki.cert(ETCD_CA),
            cert=self._pki.cert("etcd-client"),
            key=self._pki.key("etcd-client"),
        )
        # A write of our own, because etcd refuses to compact twice to one revision.
        written = subprocess.check_output([*etcdctl, "put", "compacted", "now", "--write-out=json"], timeout=30)
        revision = json.loads(written)["header"]["revision"]
        subprocess.check_output([*etcdctl, "compact", "--physical", str(revision)], timeout=30)

    def _serve(self, name: str, plan: control_plane.ControlPlane) -> None:
        # The `kubernetes` Service may not have a loopback address as its endpoint.
        server = plan.api_server(token_auth_file=self.directory / "tokens.csv", endpoint_reconciler_type="none")
        self._spawn(replace(server, name=name, argv=[*server.argv, *self._api_flags]))
        self._wait_for("/readyz", plan.port)

    def _spawn(self, server: Server) -> None:
        with (self.directory / f"{server.name}.log").open("ab") as log:
            self._processes[server.name] = subprocess.Popen(
                server.argv, env=server.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def _kill(self, name: str) -> None:
        process = self._processes.pop(name)
        process.kill()
        process.wait()

    def _wait_for(self, path: str, port: int | None = None) -> None:
        context = ssl.create_default_context(cafile=self.ca_cert)

        def obstacle() -> str | None:
            for name, process in self._processes.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{name} ended:\n{tail((self.directory / f'{name}.log').read_text())}")
            try:
                with closing(HTTPSConnection("127.0.0.1", port or self.port, context=context, timeout=5)) as connection:
                    connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}"})
                    status = connection.getresponse().status
            except (OSError, HTTPException) as error:
                return repr(error)
            return None if status == 200 else f"status {status}"

        Waiter(Task(), 120).until(path, obstacle)
