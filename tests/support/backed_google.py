"""Lets the local cluster, or the bare control plane, play every cluster of the stand-in for Google's APIs."""

import base64
from contextlib import contextmanager
from pathlib import Path

import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._local import programs
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import local_cluster, manifest

from tests.support.modules import call

ACCOUNT = """
{apiVersion: v1, kind: ServiceAccount, metadata: {name: google, namespace: kube-system}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: google}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: google, namespace: kube-system}]
"""
DNS = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: kube-dns, namespace: kube-system}
spec:
  replicas: %d
  selector: {matchLabels: {k8s-app: kube-dns}}
  template:
    metadata: {labels: {k8s-app: kube-dns}}
    spec:
      terminationGracePeriodSeconds: 0
      containers: [{name: dns, image: "%s", command: [sleep, "3600"]}]
"""


def left(google):
    """All that exists in the project."""
    google.container.catch_up()
    return [
        *google.container.clusters,
        *google.artifactregistry.repositories,
        *google.storage.buckets,
        *google.storage.objects,
        *google.disks.disks,
        *(each["id"] for each in google.cloudbuild.running),
    ]


class Backing:
    """Google's tokens are ones that the real API server accepts, and a pushed image can be run on its nodes."""

    def __init__(self, google, cluster, api):
        self.google, self.cluster, self.api = google, cluster, api
        self.dns_replicas = 1 if cluster["nodes"] else 0  # Without nodes, only a Deployment of none is available.
        self.stranded = []  # Load balancers that were there when their cluster was deleted.
        self._lent = {}
        google.tokens.mint = self._mint
        google.container.backend = self._come_up
        if cluster["nodes"]:
            google.cloudbuild.on_push = self._push
        google.before_request.append(self._watch)

    def apply(self, definition, **options):
        result = call(manifest.MODULE, kubeconfig=self.cluster["kubeconfig"], definition=definition, **options)
        assert not result.get("failed"), result["msg"]

    def _mint(self):
        path = "/api/v1/namespaces/kube-system/serviceaccounts/google/token"
        return self.api("POST", path, body={"spec": {"expirationSeconds": 3600}})["status"]["token"]

    def start_dns(self, **options):
        self.apply(DNS % (self.dns_replicas, self.cluster["workload_image"]), **options)

    def _come_up(self, _):
        self.start_dns()
        [entry] = yaml.safe_load(Path(self.cluster["kubeconfig"]).read_text())["clusters"]
        authority = base64.b64decode(entry["cluster"]["certificate-authority-data"])
        return self.cluster["server"].removeprefix("https://"), authority

    def _push(self, image):
        directory = Path(self.cluster["kubeconfig"]).parent
        site = Site(directory.name.removeprefix("scalebench-"), directory.parent)
        waiter = Waiter(Task(), 60)
        found = programs.install(Path(local_cluster.MODULE.argument_spec["cache_dir"]["default"]), False, waiter)
        tag = ["ctr", "--namespace=k8s.io", "images", "tag", "--force", self.cluster["workload_image"], image]
        for node in self.cluster["nodes"]:
            site.machine(node).run(found, waiter, tag)

    def _lend_node(self, labels, taints):
        """The last node plays the pool `load`."""
        patch = {"metadata": {"labels": labels}, "spec": {"taints": taints}}
        path = f"/api/v1/nodes/{self.cluster['nodes'][-1]}"
        self.api("PATCH", path, body=patch, content_type="application/merge-patch+json")

    def _watch(self):
        request = self.google.requests[-1]
        pool = (request.body or {}).get("nodePool", {})
        if pool.get("name") == "load" and self.cluster["nodes"]:
            config = pool["config"]
            self._lent = config["labels"]
            self._lend_node(config["labels"], [taint | {"effect": "NoSchedule"} for taint in config["taints"]])
        if request.method_id.endswith("clusters.delete"):
            services = self.api("GET", "/api/v1/services")["items"]
            self.stranded += [each["metadata"]["name"] for each in services if each["spec"]["type"] == "LoadBalancer"]

    def _empty(self):
        """What the deletion of a real cluster would have taken along."""
        if self._lent:
            self._lend_node(dict.fromkeys(self._lent), None)
        runs = self.api("GET", "/api/v1/namespaces", query={"labelSelector": "scalebench.io/run"})["items"]
        names = [each["metadata"]["name"] for each in runs]
        if not self.cluster["nodes"]:
            self._abandon(names)
            return
        for name in names:
            self.api("DELETE", f"/apis/apps/v1/namespaces/{name}/deployments")
            self.api("DELETE", f"/apis/apps/v1/namespaces/{name}/replicasets")
            self.api("DELETE", f"/api/v1/namespaces/{name}/pods", query={"gracePeriodSeconds": 0})
        namespaces = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in names]
        self.apply([DNS % (0, ""), ACCOUNT, *namespaces], state="absent", wait=True)

    def _abandon(self, namespaces):
        """Without waiting for the namespaces, which can take minutes here. Each test has one of its own."""
        unlabel = {"body": {"metadata": {"labels": None}}, "content_type": "application/merge-patch+json"}
        for name in namespaces:
            self.api("PATCH", f"/api/v1/namespaces/{name}", **unlabel)
            self.api("DELETE", f"/api/v1/namespaces/{name}")
        for path, name in (
            ("/apis/apps/v1/namespaces/kube-system/deployments", "kube-dns"),
            ("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", "google"),
            ("/api/v1/namespaces/kube-system/serviceaccounts", "google"),
        ):
            self.api("DELETE", path, query={"fieldSelector": f"metadata.name={name}"})

    @contextmanager
    def in_place(self):
        self.apply(ACCOUNT)
        try:
            yield self
        finally:
            self._empty()
