"""Nodes and DaemonSets as GPU clusters have them."""

GPU = "nvidia.com/gpu"
POOL = "cloud.google.com/gke-nodepool"
ACCELERATOR = "cloud.google.com/gke-accelerator"
DRIVER = "cloud.google.com/gke-gpu-driver-version"
PLUGIN_SOCKETS = [{"name": "sockets", "hostPath": {"path": "/var/lib/kubelet/device-plugins"}}]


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


def dra_driver(program="gpu-kubelet-plugin", **spec):
    containers = [{"name": "main", "image": "mirror/dra:1", "command": ["bash", "-c"], "args": [f"{program} -v 4"]}]
    volumes = [{"name": "registry", "hostPath": {"path": "/var/lib/kubelet/plugins_registry"}}]
    return daemon_set("kubelet-plugin", "", containers=containers, volumes=volumes, **spec)


def device(name, kind="gpu", **attributes):
    return {"name": name, "attributes": {key: {"string": text} for key, text in {"type": kind, **attributes}.items()}}


def resource_slice(node_name, *devices, driver="gpu.nvidia.com", generation=1):
    pool = {"name": node_name, "generation": generation, "resourceSliceCount": 1}
    spec = {"driver": driver, "nodeName": node_name, "pool": pool, "devices": list(devices)}
    return {"metadata": {"generateName": f"{node_name}-"}, "spec": spec}
