"""How containerd, kubelet and kube-proxy are run."""

from __future__ import annotations

import json
from dataclasses import dataclass
from ipaddress import IPv4Network
from pathlib import Path

from . import node_size
from .addresses import Addresses
from .control_plane import DOMAIN
from .image_build import PAUSE
from .pki import CLUSTER_CA, Pki
from .programs import Programs
from .server import Server, command
from .settings import Settings

# Under the node's own /run, where the host's containerd cannot be seen.
SOCKET = "/run/containerd/containerd.sock"
# Version 2 is the format that containerd 1.6, 1.7 and 2.x all read.
_CONTAINERD = """\
version = 2
disabled_plugins = [
  "io.containerd.internal.v1.opt",
  "io.containerd.nri.v1.nri",
  "io.containerd.snapshotter.v1.aufs",
  "io.containerd.snapshotter.v1.btrfs",
  "io.containerd.snapshotter.v1.devmapper",
  "io.containerd.snapshotter.v1.zfs",
]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{pause}"
restrict_oom_score_adj = true
disable_apparmor = true
enable_unprivileged_ports = true

[plugins."io.containerd.grpc.v1.cri".containerd]
snapshotter = "{snapshotter}"

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = {cni_programs}
conf_dir = {cni_config}
"""


def node_name(number: int) -> str:
    return f"node-{number}"


def kube_proxy(programs: Programs, pki: Pki, node: str, insiders: IPv4Network) -> Server:
    """Traffic from `insiders` keeps its source address, since the replies come back the same way."""
    argv = command(
        programs.kubernetes / "kube-proxy",
        kubeconfig=pki.kubeconfig("kube-proxy"),
        hostname_override=node,
        proxy_mode="iptables",
        cluster_cidr=insiders,
        iptables_localhost_nodeports="false",
        conntrack_max_per_core=0,  # The table's size belongs to the whole kernel.
        oom_score_adj=0,
        healthz_bind_address="127.0.0.1:10256",
    )
    return Server("kube-proxy", argv)


@dataclass(frozen=True)
class NodeServers:
    number: int
    directory: Path
    programs: Programs
    pki: Pki
    addresses: Addresses

    @property
    def name(self) -> str:
        return node_name(self.number)

    def issue_credentials(self, server: str) -> None:
        self.pki.enrol(self.name, f"system:node:{self.name}", server, group="system:nodes")
        self.pki.issue(f"{self.name}-serving", self.name, hosts=[self.name, self.addresses.node(self.number)])

    def containerd(self, snapshotter: str) -> Server:
        config, cni = self.directory / "containerd.toml", self.directory / "cni"
        text = _CONTAINERD.format(
            pause=PAUSE,
            snapshotter=snapshotter,
            cni_programs=json.dumps(str(self.programs.node / "lib/cni"), ensure_ascii=False),
            cni_config=json.dumps(str(cni), ensure_ascii=False),
        )
        # Routed, not bridged: a bridge would need br_netfilter, and loading that changes the host's own bridges.
        ipam = {
            "type": "host-local",
            "ranges": [[{"subnet": str(self.addresses.pods(self.number))}]],
            "routes": [{"dst": "0.0.0.0/0"}],
        }
        plugins = [{"type": "ptp", "ipam": ipam}, {"type": "portmap", "capabilities": {"portMappings": True}}]
        network = json.dumps({"cniVersion": "1.0.0", "name": "pods", "plugins": plugins})
        argv = command(self.programs.find("containerd"), config=config)
        return Server("containerd", argv, {config: text, cni / "pods.conflist": network})

    def kubelet(self, wanted: Settings) -> Server:
        config = self.directory / "kubelet.json"
        settings = {
            "apiVersion": "kubelet.config.k8s.io/v1beta1",
            "kind": "KubeletConfiguration",
            "authentication": {
                "anonymous": {"enabled": False},
                "x509": {"clientCAFile": str(self.pki.cert(CLUSTER_CA))},
            },
            "authorization": {"mode": "Webhook"},
            "tlsCertFile": str(self.pki.cert(f"{self.name}-serving")),
            "tlsPrivateKeyFile": str(self.pki.key(f"{self.name}-serving")),
            "containerRuntimeEndpoint": f"unix://{SOCKET}",
            "cgroupDriver": "cgroupfs",
            "clusterDNS": [str(self.addresses.hub)],
            "clusterDomain": DOMAIN,
            "resolvConf": "",
            "volumePluginDir": "/var/lib/kubelet/volume-plugins",
            "failSwapOn": False,
            # The disk is the host's: a full one is no reason to evict pods, or to drop images that cannot be pulled.
            "evictionHard": {"nodefs.available": "0%", "nodefs.inodesFree": "0%", "imagefs.available": "0%"},
            "imageGCHighThresholdPercent": 100,
            # These two let kubelet run where root has no CAP_SYS_RESOURCE, as in some sandboxes.
            "oomScoreAdj": 0,
            "featureGates": {"KubeletInUserNamespace": True},
        }
        if reserved := node_size.reserved(wanted.node_cpu, wanted.node_memory):
            settings["systemReserved"] = reserved
        argv = command(
            self.programs.kubernetes / "kubelet",
            config=config,
            kubeconfig=self.pki.kubeconfig(self.name),
            node_ip=self.addresses.node(self.number),
            housekeeping_interval=f"{min(wanted.metrics_resolution, 10):g}s",  # 10 s is kubelet's default
        )
        return Server("kubelet", argv, {config: json.dumps(settings, indent=2)})

    def kube_proxy(self) -> Server:
        return kube_proxy(self.programs, self.pki, self.name, self.addresses.pods(self.number))
