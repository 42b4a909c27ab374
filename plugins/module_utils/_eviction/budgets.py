"""Disruption budgets as last seen, less what we have spent since. A hint: only the API server decides."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from .._kube.labels import meets
from .._kube.resources import Object, Resource, condition, dig
from .pods import Pod

BUDGETS = Resource("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", namespaced=True)

# An accepted eviction that the budget has not shown after this long did not draw on it.
_ECHO_SECONDS = 2
# Evictions that reach one budget together conflict, and the server makes each loser sleep for half a second.
_SPACING_SECONDS = 0.1


def selects(selector: Object | None, labels: Mapping[str, str]) -> bool:
    """An empty selector matches every pod, and a missing one none."""
    if selector is None:
        return False
    if not (selector.get("matchLabels") or {}).items() <= labels.items():
        return False
    return all(meets(labels, requirement) for requirement in selector.get("matchExpressions") or ())


def trim(obj: Object) -> Object:
    keys = ("namespace", "name", "uid", "resourceVersion", "generation")
    return obj | {"metadata": {key: obj["metadata"].get(key) for key in keys}}


@dataclass(eq=False)
class Budget:
    obj: Object
    sent_at: float = -math.inf
    _unseen: dict[str, float] = field(default_factory=dict)  # Evictions not yet in `obj`, and when to forget them.
    _unanswered: set[str] = field(default_factory=set)
    _wrong_version: str = ""  # A version that promised room which the server did not have.

    def __post_init__(self) -> None:
        self.update(self.obj)

    def update(self, obj: Object) -> None:
        self.obj, status = obj, obj.get("status") or {}
        self.name: str = obj["metadata"]["name"]
        self.version: str = obj["metadata"]["resourceVersion"]
        self.stale: bool = status.get("observedGeneration", 0) < (obj["metadata"].get("generation") or 0)
        self.allowed: int = status.get("disruptionsAllowed", 0)
        self.healthy: int = status.get("currentHealthy", 0)
        self.needed: int = status.get("desiredHealthy", 0)
        self.expected: int = status.get("expectedPods", 0)
        self.charged = frozenset(status.get("disruptedPods") or ())  # Evictions that its controller has yet to see.
        for name in self.charged:
            self._unseen.pop(name, None)

    def __str__(self) -> str:
        title = f"disruption budget {self.obj['metadata']['namespace']}/{self.name}"
        if self.stale:
            return f"{title} has a status that its controller has yet to bring up to date"
        counts = f"{self.healthy} healthy, {self.needed} needed, {self.expected} expected"
        fault = f"; its controller says: {self.fault}" if self.fault else ""
        return f"{title} allows {self.allowed} disruptions ({counts}){fault}"

    @property
    def fault(self) -> str:
        found = condition(self.obj, "DisruptionAllowed")
        return str(found.get("message", "")) if found.get("reason") == "SyncFailed" else ""

    def waives(self, pod: Pod) -> bool:
        """Whether the pod may leave without drawing on the budget, because it is not Ready."""
        if pod.ready:
            return False
        return dig(self.obj, "spec", "unhealthyPodEvictionPolicy") == "AlwaysAllow" or self.healthy >= self.needed > 0

    def has_room(self, now: float) -> bool:
        if self.allowed <= 0 or self.stale or self.version == self._wrong_version:
            return False
        self._unseen = {name: until for name, until in self._unseen.items() if until > now}
        return self.allowed > len(self._unseen)

    def crowded(self, now: float) -> bool:
        return bool(self._unanswered) and now - self.sent_at < _SPACING_SECONDS

    def idle_for(self, now: float) -> float:
        return 0 if self._unanswered else now - self.sent_at

    def spend(self, pod: Pod, now: float) -> None:
        self.sent_at = now
        self._unseen[pod.name] = math.inf
        self._unanswered.add(pod.name)

    def settle(self, pod: Pod, now: float, *, accepted: bool) -> None:
        self._unanswered.discard(pod.name)
        if self._unseen.pop(pod.name, None) and accepted:
            self._unseen[pod.name] = now + _ECHO_SECONDS

    def distrust(self, version: str) -> None:
        self._wrong_version = version


class Budgets:
    def __init__(self) -> None:
        self._by_namespace: dict[str, dict[str, Budget]] = defaultdict(dict)
        self._matches: dict[tuple[str, frozenset[tuple[str, str]]], list[Budget]] = {}

    def put(self, obj: Object) -> None:
        known, uid = self._by_namespace[obj["metadata"]["namespace"]], obj["metadata"]["uid"]
        if uid not in known or known[uid].obj["spec"] != obj["spec"]:
            self._matches.clear()
        known.setdefault(uid, Budget(obj)).update(obj)

    def remove(self, obj: Object) -> None:
        self._by_namespace[obj["metadata"]["namespace"]].pop(obj["metadata"]["uid"], None)
        self._matches.clear()

    def matching(self, pod: Pod) -> list[Budget]:
        key = (pod.namespace, pod.labels)
        if key not in self._matches:
            labels, known = dict(pod.labels), self._by_namespace[pod.namespace].values()
            self._matches[key] = [each for each in known if selects(each.obj["spec"].get("selector"), labels)]
        return self._matches[key]

    def governing(self, pod: Pod) -> Budget | None:
        """The budget that the server will consult, if it is known and there is just one."""
        found = self.matching(pod)
        return found[0] if len(found) == 1 and not pod.bypasses_budgets else None
