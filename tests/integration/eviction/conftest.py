import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.scalebench.kube.plugins.modules import drain, evict

from tests.support.disruption import Workloads
from tests.support.kubelet import Kubelet
from tests.support.modules import call

RBAC = "/apis/rbac.authorization.k8s.io/v1"


class Scene(Workloads):
    """Three nodes. Pods start on `node`, and once they have settled new ones go to any that is open."""

    def __init__(self, client, kubeconfig):
        super().__init__(client, f"e-{secrets.token_hex(4)}")
        self.kubeconfig = str(kubeconfig)
        self.node, self.second, self.spare = nodes = [f"{self.namespace}-{each}" for each in "abc"]
        self.kubelet = Kubelet(client, self.namespace, nodes)
        self.kubelet.targets = [self.node]

    def settle(self, ready):
        super().settle(ready)
        self.kubelet.targets = self.kubelet.nodes

    def drain(self, **args):
        which = {} if "node_selectors" in args else {"nodes": [self.node]}
        return call(drain.MODULE, **{"kubeconfig": self.kubeconfig, "timeout": 60, **which, **args})

    def evict(self, **args):
        return call(evict.MODULE, **{"kubeconfig": self.kubeconfig, "timeout": 60, "namespace": self.namespace, **args})

    def cordoned(self):
        nodes = self.client.once("GET", "/api/v1/nodes", query={"labelSelector": f"scene={self.namespace}"})["items"]
        return [node["metadata"]["name"] for node in nodes if node["spec"].get("unschedulable")]

    def events(self, reason, namespace=None):
        path = f"/api/v1/namespaces/{namespace or self.namespace}/events"
        return self.client.once("GET", path, query={"fieldSelector": f"reason={reason}"})["items"]

    def user(self, *rules, everywhere=True):
        """A user who may do only this. A rule is `verbs resource`, such as `list,watch pods`."""
        name = f"{self.namespace}-{secrets.token_hex(2)}"
        kind, root = ("ClusterRole", RBAC) if everywhere else ("Role", f"{RBAC}/namespaces/{self.namespace}")
        rules = [
            {"apiGroups": ["", "policy"], "verbs": verbs.split(","), "resources": [resource]}
            for verbs, resource in map(str.split, rules)
        ]
        self.client.once("POST", f"{root}/{kind.lower()}s", body={"metadata": {"name": name}, "rules": rules})
        binding = {"roleRef": {"kind": kind, "name": name}, "subjects": [{"kind": "User", "name": name}]}
        self.client.once("POST", f"{root}/{kind.lower()}bindings", body={"metadata": {"name": name}, **binding})
        return name


@pytest.fixture
def scene(plane, client):
    scene = Scene(client, plane.kubeconfig)
    with scene.kubelet:
        yield scene
    client.once("DELETE", f"/api/v1/namespaces/{scene.namespace}")


@pytest.fixture
def background():
    with ThreadPoolExecutor() as pool:
        yield pool.submit
