"""A run's view of a cluster, made of given objects."""

from types import SimpleNamespace

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.view import View


def view_of(gaps=(), **objects):
    """By default it has a target that wants one replica, and nothing else."""
    objects = {"target": [{"spec": {"replicas": 1}}]} | objects
    return View(SimpleNamespace(objects=lambda source: objects.get(source, []), gaps=gaps))


def pod(ready=True, **status):
    return {"metadata": {"name": "p"}, "status": {"conditions": [{"type": "Ready", "status": str(ready)}], **status}}
