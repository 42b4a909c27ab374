"""What to do about an API version that the server lacks, and about a field that another manager owns."""

from __future__ import annotations

import contextlib

from .._errors import DeadlineError
from .._task import Deadline
from .client import Client
from .errors import ApiError, KubeError
from .resources import Object, dig

_LOOKUP_SECONDS = 2  # An aggregated API may be down, and must not use up the task's time.
_SELECTOR = "It needs spec.selector.matchLabels, with the pods' labels."
_INGRESS = "Each path needs a pathType, and a backend is written as service: {name: ..., port: {number: ...}}."
# What else must change with the version. None is any older version.
_ALSO_CHANGED: dict[tuple[str, str | None], str] = {
    ("HorizontalPodAutoscaler", "autoscaling/v2beta2"): "The fields are the same.",
    ("HorizontalPodAutoscaler", "autoscaling/v2beta1"): (
        "A metric's target is written as target: {type: Utilization, averageUtilization: ...}, "
        "and metricName as metric: {name: ...}."
    ),
    ("PodDisruptionBudget", "policy/v1beta1"): "An empty selector then matches every pod.",
    ("CustomResourceDefinition", None): "Each of spec.versions needs its own schema.",
    ("Ingress", None): _INGRESS,
    **{(kind, None): _SELECTOR for kind in ("Deployment", "DaemonSet", "ReplicaSet", "StatefulSet")},
}


def other_version(client: Client, obj: Object, deadline: Deadline) -> str | None:
    """Advice for an object whose kind the server has only under another apiVersion. Otherwise None."""
    api_version, kind = obj["apiVersion"], obj["kind"]
    group = api_version.rpartition("/")[0]
    groups = client.request("GET", "/apis", deadline).get("groups", ())
    candidates = [version["groupVersion"] for each in groups if each["name"] == group for version in each["versions"]]
    if "." not in group:  # Not a CRD's, so the kind may have moved, as Ingress did from `extensions`.
        built_in = [each for each in groups if "." not in each["name"] or each["name"].endswith(".k8s.io")]
        candidates += ["v1", *(each["preferredVersion"]["groupVersion"] for each in built_in)]
    for candidate in candidates:
        with contextlib.suppress(KubeError, DeadlineError):
            client.resource(candidate, kind, client.task.deadline(_LOOKUP_SECONDS))
            also = _ALSO_CHANGED.get((kind, api_version)) or _ALSO_CHANGED.get((kind, None), "")
            return f"The cluster has no kind {kind} in {api_version}. Set apiVersion to {candidate}. {also}".strip()
    return None


def about_conflict(error: ApiError, *, can_force: bool) -> str:
    """Advice for a refused apply. Empty unless other managers own some of its fields."""
    causes = dig(error.status, "details", "causes", default=())
    fields = [each.get("field", "") for each in causes if each.get("reason") == "FieldManagerConflict"]
    sentences = []
    if ".spec.replicas" in fields:
        fields = [field for field in fields if field != ".spec.replicas"]
        sentences.append(
            "Something else, such as an autoscaler or `kubectl scale`, has set the replicas. "
            "Remove spec.replicas from the manifest, which keeps the present number."
        )
    if fields:
        sentences.append(f"Remove {', '.join(dict.fromkeys(fields))} from the manifest, or give the present values.")
    if sentences and can_force:
        sentences.append("To overwrite the other manager's values instead, set force_conflicts: true.")
    return " ".join(sentences)
