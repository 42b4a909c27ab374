"""Lets the local cluster play every cluster of the stand-in for Google's APIs."""

import base64
import subprocess
from contextlib import contextmanager
from pathlib import Path

import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._local.node_servers import SOCKET
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site
from ansible_collections.scalebench.kube.plugins.modules import manifest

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
        self.dns_image = cluster["workload_image"]
        self.stranded = []  # Load balancers that were there when their cluster was deleted.
        google.tokens.mint = self._mint
        google.container.backend = self._come_up
        google.cloudbuild.on_push = self._push
        google.before_request.append(self._watch_deletes)

    def apply(self, definition, **options):
        result = call(manifest.MODULE, kubeconfig=self.cluster["kubeconfig"], definition=definition, **options)
        assert not result.get("failed"), result["msg"]

    def _mint(self):
        path = "/api/v1/namespaces/kube-system/serviceaccounts/google/token"
        return self.api("POST", path, body={"spec": {"expirationSeconds": 3600}})["status"]["token"]

    def _come_up(self, _):
        self.apply(DNS % self.dns_image)
        [entry] = yaml.safe_load(Path(self.cluster["kubeconfig"]).read_text())["clusters"]
        authority = base64.b64decode(entry["cluster"]["certificate-authority-data"])
        return self.cluster["server"].removeprefix("https://"), authority

    def _push(self, image):
        directory = Path(self.cluster["kubeconfig"]).parent
        site = Site(directory.name.removeprefix("scalebench-"), directory.parent)
        for node in self.cluster["nodes"]:
            socket = f"/proc/{site.machine(node).pid}/root{SOCKET}"
            tag = ["images", "tag", "--force", self.cluster["workload_image"], image]
            subprocess.run(["ctr", f"--address={socket}", "--namespace=k8s.io", *tag], check=True, capture_output=True)

    def _watch_deletes(self):
        if self.google.requests[-1].method_id.endswith("clusters.delete"):
            services = self.api("GET", "/api/v1/services")["items"]
            self.stranded += [each["metadata"]["name"] for each in services if each["spec"]["type"] == "LoadBalancer"]

    def _empty(self):
        """What the deletion of a real cluster would have taken along."""
        runs = self.api("GET", "/api/v1/namespaces", query={"labelSelector": "scalebench.io/run"})["items"]
        names = [each["metadata"]["name"] for each in runs]
        for name in names:
            self.api("DELETE", f"/apis/apps/v1/namespaces/{name}/deployments")
            self.api("DELETE", f"/apis/apps/v1/namespaces/{name}/replicasets")
            self.api("DELETE", f"/api/v1/namespaces/{name}/pods", query={"gracePeriodSeconds": 0})
        namespaces = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in names]
        self.apply([DNS % "", ACCOUNT, *namespaces], state="absent", wait=True)

    @contextmanager
    def in_place(self):
        self.apply(ACCOUNT)
        try:
            yield self
        finally:
            self._empty()
