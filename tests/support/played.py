"""Lets a benchmark reach its steady state on the bare control plane, which has neither kubelets nor metrics."""

import threading
from contextlib import contextmanager, suppress

from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import HPAS, SERVICES

from tests.support.kubelet import MERGE, Kubelet, stamp
from tests.support.load import serving


def workload(port=80, replicas=1):
    """The kinds and names of the built-in one."""
    labels = {"app": "fib"}
    container = {"name": "fib", "image": "none", "resources": {"requests": {"cpu": "10m"}}}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container], "terminationGracePeriodSeconds": 1}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "fib"}
    specs = {
        ("apps/v1", "Deployment"): {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
        ("autoscaling/v2", "HorizontalPodAutoscaler"): {"maxReplicas": 3, "scaleTargetRef": target},
        ("v1", "Service"): {"type": "LoadBalancer", "selector": labels, "ports": [{"port": port}]},
        ("policy/v1", "PodDisruptionBudget"): {"maxUnavailable": 1, "selector": {"matchLabels": labels}},
    }
    return [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "fib"}}] + [
        {"apiVersion": version, "kind": kind, "metadata": {"name": "fib"}, "spec": spec}
        for (version, kind), spec in specs.items()
    ]


@contextmanager
def played(client, namespace):
    """Plays kubelet, load balancer and the HPA's readings for the workload fib. Yields the server that takes its load.

    While the server's `held` is set, the HPA gets no readings.
    """
    reading = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": 1}}}
    active = {"type": "ScalingActive", "status": "True", "lastTransitionTime": stamp()}
    statuses = {
        HPAS: {"desiredReplicas": 1, "currentMetrics": [reading], "conditions": [active]},
        SERVICES: {"loadBalancer": {"ingress": [{"ip": "127.0.0.1"}]}},
    }
    over = threading.Event()

    def keep_up():  # The real controller writes now and then that it has no metrics.
        while not over.wait(0.5):
            for resource, status in () if server.held.is_set() else statuses.items():
                with suppress(KubeError):
                    path = f"{resource.path(namespace, 'fib')}/status"
                    client.send("PATCH", path, body={"status": status}, content_type=MERGE)

    with serving() as server, Kubelet(client, namespace, [namespace]):
        server.held = threading.Event()
        threading.Thread(target=keep_up, daemon=True).start()
        try:
            yield server
        finally:
            over.set()
