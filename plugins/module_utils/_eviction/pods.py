"""The little that eviction needs to know of a pod."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from datetime import datetime

from .._kube.readiness import pod_trouble
from .._kube.resources import Object, dig, is_true

DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt"
_CORDON_TAINT = "node.kubernetes.io/unschedulable"
_CRITICAL_PRIORITY = 2_000_000_000  # system-cluster-critical. No class of a user's can reach it.
_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_SPAN = rf"(\d+(?:\.\d*)?|\.\d+)({'|'.join(_UNITS)})"


@dataclass(frozen=True, slots=True)
class Owner:
    api_version: str
    kind: str
    namespace: str
    name: str
    uid: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"


@dataclass(frozen=True, slots=True)
class Pod:
    namespace: str
    name: str
    uid: str
    node: str | None = None
    labels: frozenset[tuple[str, str]] = frozenset()
    owner: Owner | None = None
    phase: str = "Running"
    ready: bool = True
    deletion_at: float | None = None  # When its grace period ends.
    protected_until: float = 0
    critical: bool = False
    mirror: bool = False
    empty_dir: bool = False
    runs_for_ever: bool = True
    tolerates_cordon: bool = False
    finalizers: tuple[str, ...] = ()
    trouble: str = ""

    @classmethod
    def of(cls, obj: Object) -> Pod:
        metadata, spec = obj["metadata"], obj["spec"]
        annotations = metadata.get("annotations") or {}
        owners = (
            Owner(each["apiVersion"], each["kind"], metadata["namespace"], each["name"], each["uid"])
            for each in metadata.get("ownerReferences") or ()
            if each.get("controller")
        )
        return cls(
            namespace=metadata["namespace"],
            name=metadata["name"],
            uid=metadata["uid"],
            node=spec.get("nodeName"),
            labels=frozenset((metadata.get("labels") or {}).items()),
            owner=next(owners, None),
            phase=dig(obj, "status", "phase", default="Pending"),
            ready=is_true(obj, "Ready"),
            deletion_at=epoch(metadata.get("deletionTimestamp")),
            protected_until=_protected_until(annotations.get(DO_NOT_DISRUPT, ""), dig(obj, "status", "startTime")),
            critical=spec.get("priority", 0) >= _CRITICAL_PRIORITY,
            mirror="kubernetes.io/config.mirror" in annotations,
            empty_dir=any("emptyDir" in volume for volume in spec.get("volumes") or ()),
            runs_for_ever=spec.get("restartPolicy", "Always") == "Always",
            tolerates_cordon=any(map(_tolerates_cordon, spec.get("tolerations") or ())),
            finalizers=tuple(metadata.get("finalizers") or ()),
            trouble=": ".join(filter(None, pod_trouble(obj) or ())),
        )

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def finished(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def terminating(self) -> bool:
        return self.deletion_at is not None

    @property
    def daemon(self) -> bool:
        return self.owner is not None and self.owner.kind == "DaemonSet"

    @property
    def bypasses_budgets(self) -> bool:
        return self.phase == "Pending" or self.finished or self.terminating

    @property
    def tier(self) -> int:
        """Pods leave in this order: ordinary, ordinary of a DaemonSet, critical, critical of a DaemonSet."""
        return 2 * self.critical + self.daemon

    def protected(self, now: float) -> bool:
        return now < self.protected_until and not self.finished


def trim(obj: Object) -> Object:
    """For a `Selection`: the `Pod` under "pod", and what a watch needs."""
    return {"metadata": {key: obj["metadata"][key] for key in ("uid", "resourceVersion")}, "pod": Pod.of(obj)}


def epoch(timestamp: str | None) -> float | None:
    return datetime.fromisoformat(timestamp).timestamp() if timestamp else None


def _protected_until(value: str, started: str | None) -> float:
    """The annotation holds "true", or a Go duration that counts from the pod's start."""
    if value == "true":
        return math.inf
    if not re.fullmatch(f"(?:{_SPAN})+", value):
        return 0
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, value))
    return (epoch(started) or math.inf) + seconds if seconds else 0


def _tolerates_cordon(toleration: Object) -> bool:
    return toleration.get("key", "") in ("", _CORDON_TAINT) and toleration.get("effect", "") in ("", "NoSchedule")
