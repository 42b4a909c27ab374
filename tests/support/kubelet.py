"""Plays scheduler and kubelet for the pods of one namespace on the bare control plane. No container runs."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import ApiError, KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NODES, PODS, Selection, dig
from ansible_collections.scalebench.kube.plugins.module_utils._kube.watch import Watch

LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"
MERGE = "application/merge-patch+json"


def stamp():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


class Kubelet:
    """Use as a context manager. It makes the nodes, labelled `scene=<namespace>`, and deletes them at the end.

    A new pod goes to the next of `targets` that is not cordoned, and is Ready `ready_after` seconds later. A
    terminating one is gone after `stop_after`. The label `stay` holds a pod `pending`, `unready` or `terminating`.
    """

    def __init__(self, client, namespace, nodes):
        self.nodes, self.targets = nodes, nodes
        self.ready_after = self.stop_after = 0
        self._client, self._namespace = client, namespace
        self._turn = itertools.count()
        self._handled = set()
        self._timers = []
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(8)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        ready = {"conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": stamp()}]}
        for name in self.nodes:
            metadata = {"name": name, "labels": {"scene": self._namespace}}
            self._client.once("POST", NODES.path(), body={"metadata": metadata, "status": ready})
            self._client.once("POST", LEASES, body={"metadata": metadata, "spec": {"renewTime": stamp()}})
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stopped.set()
        self._thread.join()
        self._pool.shutdown(cancel_futures=True)
        for path in (NODES.path(), LEASES):
            self._client.once("DELETE", path, query={"labelSelector": f"scene={self._namespace}"})

    def set_status(self, name, *, phase="Running", ready=True):
        conditions = [{"type": "Ready", "status": str(ready), "lastTransitionTime": stamp()}]
        body = {"status": {"phase": phase, "startTime": stamp(), "conditions": conditions}}
        self._send("PATCH", f"{PODS.path(self._namespace, name)}/status", body=body, content_type=MERGE)

    def _run(self):
        now, renewed = self._client.task.clock.now, 0
        pods, nodes = Selection(PODS, self._namespace), Selection(NODES, labels=f"scene={self._namespace}")
        with Watch(self._client, {"pods": pods, "nodes": nodes}) as watch:
            unbound = {}
            while not self._stopped.is_set():
                for event in watch.poll(0.01):
                    if event.source == "pods" and event.obj:
                        unbound.pop(event.obj["metadata"]["uid"], None)
                        if event.kind == "put" and "nodeName" not in event.obj["spec"]:
                            unbound[event.obj["metadata"]["uid"]] = event.obj
                        elif event.kind == "put":
                            self._tend(event.obj, event.at)
                open_ = {n["metadata"]["name"] for n in watch.objects("nodes") if not dig(n, "spec", "unschedulable")}
                if targets := [name for name in self.targets if name in open_]:
                    for uid in list(unbound):
                        self._pool.submit(self._bind, unbound.pop(uid), targets[next(self._turn) % len(targets)])
                moment = now()
                for _, act in (timer for timer in self._timers if timer[0] <= moment):
                    self._pool.submit(act)
                self._timers = [timer for timer in self._timers if timer[0] > moment]
                if moment - renewed > 10:
                    renewed = moment
                    self._pool.submit(self._renew_leases)

    def _tend(self, pod, at):
        name, uid = pod["metadata"]["name"], pod["metadata"]["uid"]
        stay, terminating = dig(pod, "metadata", "labels", "stay"), "deletionTimestamp" in pod["metadata"]
        if (uid, terminating) in self._handled:
            return
        self._handled.add((uid, terminating))
        if terminating and stay != "terminating":
            body = {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}}
            path = PODS.path(self._namespace, name)
            self._timers.append((at + self.stop_after, lambda: self._send("DELETE", path, body=body)))
        elif not terminating and stay != "pending":
            self._timers.append((at + self.ready_after, lambda: self.set_status(name, ready=stay != "unready")))

    def _bind(self, pod, node):
        name = pod["metadata"]["name"]
        body = {"metadata": {"name": name}, "target": {"kind": "Node", "name": node}}
        self._send("POST", f"{PODS.path(self._namespace, name)}/binding", body=body)

    def _renew_leases(self):
        for name in self.nodes:
            self._send("PATCH", f"{LEASES}/{name}", body={"spec": {"renewTime": stamp()}}, content_type=MERGE)

    def _send(self, method, path, **options):
        """Until it is done or pointless, also through a restart of the API server."""
        while not self._stopped.is_set():
            try:
                self._client.send(method, path, **options)
                return
            except KubeError as error:
                if isinstance(error, ApiError) and error.code in (404, 409):
                    return
            self._stopped.wait(0.2)
