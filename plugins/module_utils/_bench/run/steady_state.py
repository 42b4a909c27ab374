"""What the steady state needs of the pods and the nodes, under any autoscaler. Pure functions of the view."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..._kube.readiness import explain, pod_trouble
from ..._kube.resources import condition, dig, is_true
from .view import View

_STUCK = (
    "ErrImagePull",
    "ImagePullBackOff",
    "ErrImageNeverPull",
    "InvalidImageName",
    "CrashLoopBackOff",
    "CreateContainerConfigError",
    "CreateContainerError",
    "RunContainerError",
)
_STUCK_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Missing:
    """What the steady state waits for. If one `cause` lasts for its own `timeout`, the wait ends early."""

    cause: str
    text: str
    timeout: float = math.inf
    advice: str = ""  # What to do if the wait ends on it.


def missing_pods(view: View, replicas: int) -> Missing | None:
    """None once that many pods are Ready."""
    ready = view.ready_pod_count
    if ready >= replicas:
        return None
    for pod in view.live_pods:
        reason, message = pod_trouble(pod) or ("", "")
        text = ": ".join(filter(None, (f"pod {pod['metadata']['name']}", reason, message)))
        if reason in _STUCK:
            return Missing("stuck", text, timeout=_STUCK_TIMEOUT_SECONDS)
        if message:
            return Missing("pods", text)
    target = view.only("target")
    if is_true(target, "ReplicaFailure"):
        return Missing("refused", explain(condition(target, "ReplicaFailure")), timeout=_STUCK_TIMEOUT_SECONDS)
    if dig(target, "spec", "paused") and not view.live_pods:
        text = "the scale target is paused and has no pods (resume it with `kubectl rollout resume`)"
        return Missing("paused", text, timeout=_STUCK_TIMEOUT_SECONDS)
    return Missing("pods", f"{ready} of {replicas} pods are ready")


def surplus_nodes(view: View, max_nodes: int | None) -> Missing | None:
    """None once the nodes that an earlier run added have gone."""
    count = len(view.nodes)
    if max_nodes is None or count <= max_nodes:
        return None
    return Missing("nodes", f"the cluster has {count} nodes, and the steady state has at most {max_nodes}")
