"""Workloads under disruption budgets, and a witness of what is done to them."""

import re
import threading
import time
from collections import defaultdict

from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import PODS, Selection, dig, is_true
from ansible_collections.scalebench.kube.plugins.module_utils._kube.watch import Watch
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task


def connect(kubeconfig, host=None):
    return Client(Connection(kubeconfig=str(kubeconfig), host=host, use_environment=False), Task())


def eventually(holds, seconds=60):
    end = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < end, f"still false after {seconds} s"
        time.sleep(0.05)
    return found


def eviction_requests(client):
    """By the API server's own count, without dry runs."""
    pattern = r'^apiserver_request_total\{.*dry_run="".*subresource="eviction".* (\d+)$'
    return sum(map(int, re.findall(pattern, client.send("GET", "/metrics").data.decode(), re.MULTILINE)))


class Workloads:
    def __init__(self, client, namespace):
        self.client, self.namespace = client, namespace
        self.replica_sets = f"/apis/apps/v1/namespaces/{namespace}/replicasets"
        self.budgets = f"/apis/policy/v1/namespaces/{namespace}/poddisruptionbudgets"
        client.once("POST", "/api/v1/namespaces", body={"metadata": {"name": namespace}})
        account = f"/api/v1/namespaces/{namespace}/serviceaccounts/default"
        eventually(lambda: client.get(account, client.task.deadline(30)))

    def template(self, app, labels=(), metadata=(), **spec):
        return {
            "metadata": {"labels": {"app": app, **dict(labels)}, **dict(metadata)},
            "spec": {"containers": [{"name": "main", "image": "none"}], **spec},
        }

    def pod(self, name, **options):
        body = self.template(name, **options)
        body["metadata"]["name"] = name
        return self.client.once("POST", PODS.path(self.namespace), body=body)

    def app(self, name, replicas, **options):
        spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}}
        body = {"metadata": {"name": name}, "spec": spec | {"template": self.template(name, **options)}}
        self.client.once("POST", self.replica_sets, body=body)

    def budget(self, name, **spec):
        body = {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": {"app": name}}, **spec}}
        self.client.once("POST", self.budgets, body=body)

    def patch(self, path, body):
        self.client.once("PATCH", path, body=body, content_type="application/merge-patch+json")

    def pods(self, node=None):
        found = self.client.list(Selection(PODS, self.namespace, fields=node and f"spec.nodeName={node}"))[0]
        return {pod["metadata"]["name"]: pod for pod in found}

    def settle(self, ready, seconds=60):
        """Wait until that many pods are Ready, and every budget has counted its own."""

        def settled():
            labels = [pod["metadata"]["labels"] for pod in self.pods().values() if is_true(pod, "Ready")]
            return len(labels) == ready and all(
                dig(budget, "status", "observedGeneration") == budget["metadata"]["generation"]
                and budget["status"]["currentHealthy"]
                == sum(budget["spec"]["selector"].get("matchLabels", {}).items() <= each.items() for each in labels)
                for budget in self.client.once("GET", self.budgets)["items"]
            )

        eventually(settled, seconds)


class Witness:
    """Use as a context manager. Counts each app's pods that are Ready and not terminating, after every change.

    It reads no budget and shares nothing with the eviction code. `gaps` counts the times that it lost sight.
    """

    def __init__(self, client, namespace):
        self.fewest, self.gaps = {}, 0
        self._client, self._selection = client, Selection(PODS, namespace)
        self._watch = Watch(client, {"pods": self._selection}, window=60)
        self._healthy = defaultdict(set)
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._watch.__enter__().until("the pods", lambda: None, self._client.task.deadline(60), self._count)
        self.fewest = {app: len(uids) for app, uids in self._healthy.items()}
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._thread.join()
        self._count(self._watch.audit())
        self._watch.__exit__(*exception)

    def _run(self):
        while not self._stopped.is_set():
            self._count(self._watch.poll(0.05))

    def _count(self, events):
        for event in events:
            self.gaps += event.kind == "lost"
            if pod := event.obj:
                app, uid = pod["metadata"]["labels"]["app"], pod["metadata"]["uid"]
                if event.kind == "put" and is_true(pod, "Ready") and "deletionTimestamp" not in pod["metadata"]:
                    self._healthy[app].add(uid)
                else:
                    self._healthy[app].discard(uid)
                if app in self.fewest:
                    self.fewest[app] = min(self.fewest[app], len(self._healthy[app]))
