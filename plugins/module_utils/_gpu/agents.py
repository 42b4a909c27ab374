"""The pods that prepare a node's GPUs: installers, device plugins and the like, whoever installed them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from .._kube.client import Client
from .._kube.errors import ApiError
from .._kube.evidence import last_exit
from .._kube.readiness import pod_trouble
from .._kube.resources import PODS, Object, Selection, dig, is_true
from .._task import Deadline
from .clocks import ESSENTIAL_SWITCH
from .daemonsets import CLOCKS, NAMESPACE, pod_spec_of
from .selectors import terms_of, unmet
from .survey import DAEMON_SETS, is_ours

_ABOUT_GPUS = re.compile("nvidia|gpu")


class Agents:
    """Those pods by node. There are none if the user may not list DaemonSets: a wait needs only the nodes."""

    def __init__(self, client: Client, deadline: Deadline) -> None:
        try:
            listed = client.list(Selection(DAEMON_SETS), deadline)[0]
        except ApiError as error:
            if error.code != 403:
                raise
            listed = []
        found = [each for each in listed if is_ours(each) or _about_gpus(each["metadata"]["name"], pod_spec_of(each))]
        self._uids = {each["metadata"]["uid"] for each in found}
        self.clocks = next((each for each in found if each["metadata"]["name"] == CLOCKS.name), None)
        namespaces = {NAMESPACE, *(each["metadata"]["namespace"] for each in found)}
        self.selections = {name: Selection(PODS, name, trim=self._trimmed) for name in namespaces}
        self._by_node: dict[str, list[Object]] = {}

    def _trimmed(self, pod: Object) -> Object:
        metadata = {key: pod["metadata"][key] for key in ("name", "namespace", "uid", "resourceVersion")}
        owner: Object = next(iter(dig(pod, "metadata", "ownerReferences", default=())), {})
        if owner.get("kind") == "DaemonSet" and (owner["uid"] in self._uids or _about_gpus(owner["name"], pod["spec"])):
            where = {"node": pod["spec"].get("nodeName"), "owner": owner["name"]}
            if not pod["metadata"].get("deletionTimestamp"):
                return {"kind": "Pod", "metadata": metadata, "status": pod.get("status"), **where}
        return {"metadata": metadata}

    def see(self, pods: Iterable[Object]) -> None:
        self._by_node = defaultdict(list)
        for pod in pods:
            if pod.get("node"):
                self._by_node[pod["node"]].append(pod)

    def on(self, node: Object) -> list[Object]:
        """Those in most trouble first."""
        pods = self._by_node.get(node["metadata"]["name"], ())
        return sorted(pods, key=lambda pod: (not crashing(pod), pod["owner"] == CLOCKS.name, is_true(pod, "Ready")))

    def clocks_pending(self, node: Object) -> bool:
        if all(unmet(term, node) for term in terms_of(pod_spec_of(self.clocks))):
            return False
        return not any(pod["owner"] == CLOCKS.name and is_true(pod, "Ready") for pod in self.on(node))

    def clocks_refused(self, node: Object) -> bool:
        statuses = (each for pod in self.on(node) if pod["owner"] == CLOCKS.name for each in _statuses(pod))
        return any(ESSENTIAL_SWITCH in last_exit(each).get("message", "") for each in statuses)

    def hopeless(self, node: Object, max_restarts: int) -> bool:
        """Whether an installer keeps crashing. A device plugin does not count: it crashes until the driver is there."""
        statuses = filter(None, map(crashing, self.on(node)))
        return any(
            each.get("restartCount", 0) >= max_restarts and not dig(each, "state", "running")
            for each in statuses
            if "installer" in each["name"] or each["name"] == "clocks"
        )


def _about_gpus(name: str, pod_spec: Object) -> bool:
    containers = (*pod_spec.get("initContainers", ()), *pod_spec.get("containers", ()))
    return any(map(_ABOUT_GPUS.search, (name, *(each.get("image", "") for each in containers))))


def _statuses(pod: Object) -> list[Object]:
    keys = ("initContainerStatuses", "containerStatuses")
    return [each for key in keys for each in dig(pod, "status", key, default=())]


def crashing(pod: Object) -> Object:
    """The status of a container that has failed and not recovered, or an empty dictionary."""
    return next((each for each in _statuses(pod) if last_exit(each).get("exitCode") and not each.get("ready")), {})


def state(pod: Object) -> str:
    name = f"pod {pod['metadata']['namespace']}/{pod['metadata']['name']}"
    if failed := crashing(pod):
        ending = f"exit code {last_exit(failed)['exitCode']}, {failed.get('restartCount', 0)} restarts"
        return f"{name} crashes in its container {failed['name']} ({ending})"
    if is_true(pod, "Ready"):
        return f"{name} runs"
    for each in dig(pod, "status", "initContainerStatuses", default=()):
        if dig(each, "state", "running") and not each.get("ready"):
            return f"{name} is still running its init container {each['name']}"
    if why := pod_trouble(pod):
        return f"{name} is not ready ({': '.join(filter(None, why))})"
    return f"{name} is not ready"
