"""Nodes and DaemonSets as GPU clusters have them."""

GPU = "nvidia.com/gpu"
POOL = "cloud.google.com/gke-nodepool"
ACCELERATOR = "cloud.google.com/gke-accelerator"
DRIVER = "cloud.google.com/gke-gpu-driver-version"


def node(name, labels=None, devices=None, *, capacity=None, ready=True, **spec):
    status = {
        "conditions": [{"type": "Ready", "status": str(ready), "reason": "" if ready else "KubeletNotReady"}],
        "allocatable": devices or {},
        "capacity": capacity or devices or {},
    }
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def gke_labels(image="cos", **more):
    return {POOL: "gpus", ACCELERATOR: "nvidia-l4", "cloud.google.com/gke-os-distribution": image, **more}


def daemon_set(name, image, namespace="kube-system", **spec):
    labels = {"app": name}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": image}], **spec}}
    return {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"selector": {"matchLabels": labels}, "template": pod},
    }
