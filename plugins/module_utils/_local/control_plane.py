"""How etcd, the API server, the controller manager and the scheduler are run."""

from __future__ import annotations

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path

from .pki import CLUSTER_CA, ETCD_CA, PROXY_CA, Pki
from .server import Server, command

KUBERNETES = "1.34.3"
PACKAGES = (f"kubernetes-server=={KUBERNETES}", f"kubernetes-client=={KUBERNETES}", "etcd==3.4.16")
LOOPBACK = IPv4Address("127.0.0.1")
DOMAIN = "cluster.local"
API_PORT = 6443


@dataclass(frozen=True)
class ControlPlane:
    bin: Path
    pki: Pki
    data: Path
    address: IPv4Address
    services: IPv4Network
    port: int = API_PORT
    etcd_port: int = 2379
    etcd_peer_port: int = 2380

    @property
    def url(self) -> str:
        return f"https://{self.address}:{self.port}"

    @property
    def etcd_url(self) -> str:
        return f"https://{LOOPBACK}:{self.etcd_port}"

    def issue_credentials(self, context: str) -> None:
        pki = self.pki
        for authority in (CLUSTER_CA, ETCD_CA, PROXY_CA):
            pki.new_authority(authority)
        pki.new_key("service-accounts")
        pki.issue("etcd", "etcd", hosts=[LOOPBACK], by=ETCD_CA)
        pki.issue("etcd-client", "kube-apiserver", by=ETCD_CA)
        pki.issue("front-proxy", "front-proxy", by=PROXY_CA)
        names = ["kubernetes", "kubernetes.default", "kubernetes.default.svc", f"kubernetes.default.svc.{DOMAIN}"]
        pki.issue("kube-apiserver", "kube-apiserver", hosts=[self.address, self.services[1], *names])
        pki.issue("kubelet-client", "kube-apiserver", group="system:masters")
        pki.enrol("admin", "admin", self.url, group="system:masters", context=context)
        for name in ("kube-controller-manager", "kube-scheduler"):
            pki.enrol(name, f"system:{name}", self.url)

    def etcd(self) -> Server:
        peer = f"https://{LOOPBACK}:{self.etcd_peer_port}"
        argv = command(
            self.bin / "etcd",
            data_dir=self.data,
            logger="zap",
            unsafe_no_fsync="true",  # the cluster does not outlive the kernel's page cache
            # A lone member elects itself, but only after this timeout.
            heartbeat_interval=50,
            election_timeout=250,
            listen_client_urls=self.etcd_url,
            advertise_client_urls=self.etcd_url,
            client_cert_auth="true",
            trusted_ca_file=self.pki.cert(ETCD_CA),
            cert_file=self.pki.cert("etcd"),
            key_file=self.pki.key("etcd"),
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
            peer_client_cert_auth="true",
            peer_trusted_ca_file=self.pki.cert(ETCD_CA),
            peer_cert_file=self.pki.cert("etcd"),
            peer_key_file=self.pki.key("etcd"),
        )
        return Server("etcd", argv, env={"ETCD_UNSUPPORTED_ARCH": "arm64"})

    def api_server(self, **more_flags: object) -> Server:
        pki = self.pki
        argv = command(
            self.bin / "kube-apiserver",
            bind_address=self.address,
            advertise_address=self.address,
            secure_port=self.port,
            tls_cert_file=pki.cert("kube-apiserver"),
            tls_private_key_file=pki.key("kube-apiserver"),
            anonymous_auth="false",
            client_ca_file=pki.cert(CLUSTER_CA),
            authorization_mode="Node,RBAC",
            enable_admission_plugins="NodeRestriction",
            allow_privileged="true",
            etcd_servers=self.etcd_url,
            etcd_cafile=pki.cert(ETCD_CA),
            etcd_certfile=pki.cert("etcd-client"),
            etcd_keyfile=pki.key("etcd-client"),
            feature_gates="WatchList=false",  # it needs progress reports that this etcd cannot give
            service_cluster_ip_range=self.services,
            service_account_issuer=f"https://kubernetes.default.svc.{DOMAIN}",
            service_account_key_file=pki.key("service-accounts"),
            service_account_signing_key_file=pki.key("service-accounts"),
            kubelet_certificate_authority=pki.cert(CLUSTER_CA),
            kubelet_client_certificate=pki.cert("kubelet-client"),
            kubelet_client_key=pki.key("kubelet-client"),
            kubelet_preferred_address_types="InternalIP",
            enable_aggregator_routing="true",
            proxy_client_cert_file=pki.cert("front-proxy"),
            proxy_client_key_file=pki.key("front-proxy"),
            requestheader_client_ca_file=pki.cert(PROXY_CA),
            requestheader_allowed_names="front-proxy",
            requestheader_username_headers="X-Remote-User",
            requestheader_group_headers="X-Remote-Group",
            requestheader_extra_headers_prefix="X-Remote-Extra-",
            **more_flags,
        )
        return Server("kube-apiserver", argv)

    def controller_manager(self, hpa_sync_period: float = 15, **more_flags: object) -> Server:
        argv = command(
            self.bin / "kube-controller-manager",
            kubeconfig=self.pki.kubeconfig("kube-controller-manager"),
            secure_port=0,
            leader_elect="false",
            feature_gates="WatchListClient=false",
            use_service_account_credentials="true",
            service_account_private_key_file=self.pki.key("service-accounts"),
            root_ca_file=self.pki.cert(CLUSTER_CA),
            cluster_signing_cert_file=self.pki.cert(CLUSTER_CA),
            cluster_signing_key_file=self.pki.key(CLUSTER_CA),
            flex_volume_plugin_dir=self.data.with_name("volume-plugins"),  # it creates this directory
            horizontal_pod_autoscaler_sync_period=f"{hpa_sync_period:g}s",
            **more_flags,
        )
        return Server("kube-controller-manager", argv)

    def scheduler(self) -> Server:
        kubeconfig = self.pki.kubeconfig("kube-scheduler")
        argv = command(self.bin / "kube-scheduler", kubeconfig=kubeconfig, secure_port=0, leader_elect="false")
        return Server("kube-scheduler", argv)
