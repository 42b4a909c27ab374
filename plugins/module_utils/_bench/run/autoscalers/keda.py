"""KEDA's ScaledObject. KEDA scales between no replicas and some, and leaves the rest to an HPA that it owns."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

from ...._kube.client import Client
from ...._kube.errors import ApiError
from ...._kube.resources import HPAS, Object, Selection, condition, dig, is_true
from ...._task import Clock, Deadline
from ...model import scaled_object
from ...model.hpa_change import HpaChange
from ...model.lines import ObjectLine, ScaledObjectFacts, ScaledObjectLine
from ...model.scaled_object import SCALED_OBJECTS
from ...workload.borrowed import ANNOTATION
from ..observer import Watched
from ..steady_state import Missing
from ..view import View
from .base import Autoscaler, Reading, ScaleTarget
from .hpa import Hpa

# KEDA takes a ScaledObject up within seconds. It may make no HPA until it reaches the source of its triggers, which a
# run's manifests may have started at the same time. Its last retries come after about 40, 80 and 160 s.
_STATUS_TIMEOUT_SECONDS = 60
_HPA_TIMEOUT_SECONDS = 180
_READY_TIMEOUT_SECONDS = 120
# An earlier load can keep a trigger active for a polling interval, and for the window of its metric.
_LINGER_SECONDS = 60


class ScaledObject(Autoscaler):
    """At rest with no pods, if it scales to zero. If it does not, or other work keeps it active, as its HPA is."""

    KIND = SCALED_OBJECTS.kind

    def __init__(self, found: Object, clock: Clock) -> None:
        self._found, self._clock = found, clock
        self._spec = found["spec"]
        self._namespace, self._name = found["metadata"]["namespace"], found["metadata"]["name"]
        self._hpa: Hpa  # From `connect` on.
        self._first_seen: float | None = None
        self._active_since: float | None = None
        self._wakes_by_itself = False

    @classmethod
    def find(cls, client: Client, namespace: str, name: str, deadline: Deadline) -> Self | None:
        """`name` may also be that of its HPA. An HPA that is not KEDA's goes before a ScaledObject of its name."""
        hpa = client.get(HPAS.path(namespace, name), deadline)
        owner = _owner_of(hpa) if hpa else name
        if owner is None:
            return None
        try:
            found = client.get(SCALED_OBJECTS.path(namespace, owner), deadline)
        except ApiError as error:
            # Someone who may not read ScaledObjects can still measure the HPA, or has misspelt the name.
            if error.code != 403 or (not hpa and client.get(HPAS.path(namespace, f"keda-hpa-{name}"), deadline)):
                raise
            return None
        return cls(found, client.task.clock) if found else None

    def connect(self, client: Client, deadline: Deadline) -> None:
        """Wait until KEDA has made the HPA, and has passed a sweep's change on to it."""
        scaled_object.check_can_scale(self._found, f"The ScaledObject {self._name}")
        for_status = client.task.deadline(min(_STATUS_TIMEOUT_SECONDS, deadline.remaining))
        for_hpa = client.task.deadline(min(_HPA_TIMEOUT_SECONDS, deadline.remaining))
        while True:
            found = client.request("GET", self.path, deadline)
            name = dig(found, "status", "hpaName")
            hpa = client.get(HPAS.path(self._namespace, name), deadline) if name else None
            # KEDA writes the annotations to its HPA together with the spec.
            if hpa and _sweep_note(found) in (None, _sweep_note(hpa)):
                self._hpa = Hpa(self._namespace, name, hpa["spec"])
                return
            why = _why_not_ready(found)
            timeout = for_hpa if found.get("status") else for_status
            if timeout.passed:
                raise timeout.error(f"KEDA to set up the HPA of {self._name}", why)
            client.task.waiting(f"Waiting for KEDA to set up the HPA of {self._name}: {why}")
            client.task.clock.sleep(0.5)

    @property
    def path(self) -> str:
        return SCALED_OBJECTS.path(self._namespace, self._name)

    def changed(self, spec: dict[str, Any], change: HpaChange) -> dict[str, Any]:
        return scaled_object.changed(spec, change)

    def public(self, spec: dict[str, Any]) -> dict[str, Any]:
        return scaled_object.public(spec)

    def check_can_scale(self, replicas: int, change: HpaChange) -> None:
        """`connect` has checked the spec, and `changed` checks the change."""

    @property
    def target(self) -> ScaleTarget:
        return self._hpa.target

    @property
    def hpa_spec(self) -> dict[str, Any]:
        return self._hpa.hpa_spec

    @property
    def scaled_object(self) -> ScaledObjectFacts:
        return scaled_object.facts(self._name, self._spec)

    @property
    def watched(self) -> list[Watched]:
        own = Watched("scaled_object", Selection(SCALED_OBJECTS, self._namespace, self._name), _line)
        (hpa,) = self._hpa.watched
        return [replace(hpa, selection=replace(hpa.selection, trim=_without_kedas_errors)), own]

    def current_spec(self, view: View) -> dict[str, Any]:
        return self.public(view.only("scaled_object")["spec"])

    def obstacle(self, view: View) -> Missing | None:
        found = view.only("scaled_object")
        if annotation := scaled_object.pausing_annotation(found):
            return Missing("paused", f"the ScaledObject is paused by the annotation {annotation}", timeout=0)
        if not is_true(found, "Ready"):
            return Missing("triggers", _why_not_ready(found), _READY_TIMEOUT_SECONDS)
        return None

    def _rests_at_zero(self, view: View) -> bool:
        """A trigger has other work if it stays active, or turns active, later than an earlier load can explain.

        Work that comes now and then starts the cooldown anew each time, so a wait for zero might never end.
        """
        found = view.only("scaled_object")
        if not scaled_object.scales_to_zero(self._spec):
            return False
        if view.wanted_replicas and scaled_object.keeps_its_pods(found):
            return False
        now, linger = self._clock.now(), scaled_object.polling_interval(self._spec) + _LINGER_SECONDS
        if self._first_seen is None:
            self._first_seen = now
        if not is_true(found, "Active"):
            self._active_since = None
            return not (self._wakes_by_itself and view.wanted_replicas)
        if self._active_since is None:
            self._active_since = now
            self._wakes_by_itself = now - self._first_seen >= linger
        return not self._wakes_by_itself and now - self._active_since < linger

    def missing_metrics(self, view: View) -> Missing | None:
        """At zero the HPA reads none."""
        return None if self._rests_at_zero(view) else self._hpa.missing_metrics(view)

    def reading(self, view: View) -> Reading:
        return Reading(None, 0) if self._rests_at_zero(view) else self._hpa.reading(view)

    def steady_replicas(self, view: View) -> int:
        return 0 if self._rests_at_zero(view) else self._hpa.steady_replicas(view)

    def waits_for(self, view: View) -> Missing | None:
        if not self._rests_at_zero(view):
            return self._hpa.waits_for(view)
        active = condition(view.only("scaled_object"), "Active").get("status")
        if active == "True":
            return Missing("active", "a trigger is active. If it stays so, the load starts with the pods that it has")
        if active != "False":
            return Missing("active", "KEDA has not read the triggers yet")
        if view.wanted_replicas:
            cooldown = scaled_object.cooldown_period(self._spec)
            return Missing("replicas", f"KEDA scales to zero once the triggers have been inactive for {cooldown} s")
        if view.live_pods:
            return Missing("replicas", "the last pods are ending")
        return None

    def progress(self, view: View) -> str:
        is_active = is_true(view.only("scaled_object"), "Active")
        return f"{self._hpa.progress(view)}, {view.shown('scaled_object', 'active' if is_active else 'inactive')}"

    def metric_texts(self, view: View) -> dict[str, str]:
        return self._hpa.metric_texts(view)


def _owner_of(hpa: Object) -> str | None:
    owners = dig(hpa, "metadata", "ownerReferences", default=())
    return next((each["name"] for each in owners if each["kind"] == SCALED_OBJECTS.kind), None)


def _why_not_ready(found: Object) -> str:
    """Without the condition's message, which may quote a trigger's connection string."""
    if not found.get("status"):
        return "the ScaledObject has no status, so KEDA's operator may not be running"
    reason = condition(found, "Ready").get("reason") or "no reason is given yet"
    return f"the ScaledObject is not Ready ({reason}; `kubectl describe scaledobject` tells more)"


def _without_kedas_errors(hpa: Object) -> Object:
    """The HPA quotes why KEDA gave it no metric, and KEDA may quote a trigger's connection string."""
    for each in dig(hpa, "status", "conditions", default=()):
        if each.get("reason") == "FailedGetExternalMetric":
            each["message"] = "KEDA gave no value; `kubectl describe hpa` tells more"
    return hpa


def _sweep_note(obj: Object) -> str | None:
    note: str | None = dig(obj, "metadata", "annotations", ANNOTATION)
    return note


def _line(found: Object, common: ObjectLine) -> ScaledObjectLine:
    return {
        "type": "scaled_object",
        **common,
        "active": is_true(found, "Active"),
        "ready": is_true(found, "Ready"),
        "fallback": is_true(found, "Fallback"),
        "generation": found["metadata"]["generation"],
        "paused": scaled_object.pausing_annotation(found) is not None,
    }
