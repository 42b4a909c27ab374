"""What a cluster has for its GPUs: nodes, DaemonSets, and whoever manages them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.resources import NODES, Object, Resource, Selection, dig
from .._task import Deadline
from .dra import list_slices
from .nodes import trimmed
from .selectors import labels_of

DAEMON_SETS = Resource("apps/v1", "DaemonSet", "daemonsets", namespaced=True)
MANAGER = "scalebench-gpu-driver"

_POLICIES = Resource("nvidia.com/v1", "ClusterPolicy", "clusterpolicies", namespaced=False)
# Not the API group auto.gke.io, which Standard clusters have too. Google's Config Sync goes by this webhook.
_AUTOPILOT_WEBHOOK = (
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/"
    "sasecret-redacter.config.common-webhooks.networking.gke.io"
)


@dataclass(frozen=True)
class Survey:
    version: str
    nodes: list[Object] = field(default_factory=list)
    daemon_sets: list[Object] = field(default_factory=list)
    operator_policies: list[Object] = field(default_factory=list)
    autopilot_webhook: bool = False
    slices: list[Object] = field(default_factory=list)  # Of the DRA driver for the resource that is asked for.

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(int(number) for number in re.findall(r"\d+", self.version)[:2])

    @property
    def autopilot(self) -> bool:
        """A Standard cluster can have some of Autopilot's nodes, and an idle Autopilot cluster has no node."""
        prefixes = {node["metadata"]["name"][:4] for node in self.nodes}
        return "gke-" not in prefixes and ("gk3-" in prefixes or self.autopilot_webhook)

    @property
    def gke(self) -> bool:
        """Google's Kubernetes for other clouds has the same versions, so these count only where there is no node."""
        pools = ("cloud.google.com/gke-nodepool" in labels_of(node) for node in self.nodes)
        return any(pools) if self.nodes else "-gke." in self.version

    def ours(self, name: str) -> Object | None:
        return next((each for each in self.daemon_sets if each["metadata"]["name"] == name and is_ours(each)), None)


def is_ours(obj: Object) -> bool:
    """By the server's record of who wrote it. A label would be copied along with a manifest."""
    return any(each.get("manager") == MANAGER for each in dig(obj, "metadata", "managedFields", default=()))


def look(client: Client, resource: str, deadline: Deadline) -> Survey:
    def if_allowed(path: str) -> Object | None:
        try:
            return client.get(path, deadline)
        except ApiError as error:
            if error.code != 403:
                raise
        return None

    return Survey(
        version=client.request("GET", "/version", deadline)["gitVersion"],
        nodes=client.list(Selection(NODES, trim=trimmed), deadline)[0],
        daemon_sets=client.list(Selection(DAEMON_SETS), deadline)[0],
        operator_policies=dig(if_allowed(_POLICIES.path()), "items", default=[]),
        autopilot_webhook=if_allowed(_AUTOPILOT_WEBHOOK) is not None,
        slices=list_slices(client, resource, deadline).items,
    )
