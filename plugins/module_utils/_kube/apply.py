"""Server-side apply and deletion of a set of objects, and waiting for the outcome."""

from __future__ import annotations

import base64
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from .._errors import InputError, ScalebenchError
from .._task import Deadline
from .advice import about_conflict, other_version
from .changes import BOOKKEEPING, Change
from .client import Client
from .errors import ApiError, UnknownKindError
from .readiness import explain, rollout_is_held, waiting_for
from .resources import Object, Selection, dig, title
from .spelling import corrections
from .watch import Watch

_FIRST = ("Namespace", "CustomResourceDefinition")
_REASONS_SHOWN = 5
# Some kinds declare a status that nothing ever writes. An object this old without one is taken to be of such a kind.
_FIRST_STATUS_SECONDS = 60


@dataclass
class Applier:
    client: Client
    deadline: Deadline
    namespace: str | None = None
    field_manager: str = "scalebench"
    force_conflicts: bool = False
    can_force: bool = False  # Whether the user has an option for `force_conflicts`, which advice may then name.
    passed_over: list[str] = field(default_factory=list)  # A warning for each object that a wait gave up on.

    def plan(self, objects: list[Object]) -> list[Change]:
        """What applying would do, by the server's dry run, so that one bad object stops all of them."""
        changes = self.find(objects)
        defined = {
            (dig(o, "spec", "group"), dig(o, "spec", "names", "kind")) for o in objects if o["kind"] == _FIRST[1]
        }
        for change in changes:
            wanted = change.wanted
            if not change.resource and (wanted["apiVersion"].rpartition("/")[0], wanted["kind"]) not in defined:
                self._refuse_other_version(wanted)
                self._locate(change)
            change.after = self._predict(change, changes) if change.resource else wanted
        return changes

    def apply(self, changes: list[Change]) -> None:
        for done, change in enumerate(changes):
            try:
                if not change.resource:
                    self._await_kind(change)
                # Also when nothing differs: the fields must become ours, to be pruned when left out later.
                applied = self._patch(change, dry_run=False)
            except ScalebenchError as error:
                error.details["changed"] = any(each.action != "unchanged" for each in changes[:done])
                raise
            if change.action == "unchanged":
                change.before = applied  # What a controller did meanwhile is not our change.
            change.after = applied

    def dry_run(self, change: Change) -> Object:
        """What the server would make of one object."""
        return self._patch(change, dry_run=True)

    def write(self, change: Change) -> Object:
        return self._patch(change, dry_run=False)

    def plan_deletion(self, objects: list[Object]) -> list[Change]:
        changes = self.find(objects)[::-1]
        for change in changes:
            if not change.resource:
                self._refuse_other_version(change.wanted)  # It may well exist, under the version that is served.
        return changes

    def _refuse_other_version(self, obj: Object) -> None:
        if advice := other_version(self.client, obj, self.deadline):
            raise UnknownKindError(f"{title(obj)}: {advice}")

    def delete(self, changes: list[Change]) -> None:
        """In the foreground, so that an object is gone only when its dependents are."""
        for change in changes:
            if change.before:
                body = {"propagationPolicy": "Foreground", "preconditions": {"uid": change.before["metadata"]["uid"]}}
                try:
                    self.client.request("DELETE", change.path, self.deadline, body=body)
                except ApiError as error:
                    if error.code not in (404, 409):  # Gone, or gone and made anew by someone else.
                        raise

    def wait_ready(self, changes: list[Change]) -> None:
        def pending(change: Change, found: Object | None) -> str | None:
            if found is None:
                raise ScalebenchError(f"{title(change.wanted)} was deleted during the wait.")
            if change.action == "unchanged":
                change.before = found
            change.after = found
            return missing(change, found)

        def missing(change: Change, found: Object) -> str | None:
            if rollout_is_held(found):
                return None
            if _lacks_status(change, found) and not (first_status.passed or _age(found) > _FIRST_STATUS_SECONDS):
                return "no controller has given it a status yet"
            return waiting_for(found)

        first_status = self.client.task.deadline(_FIRST_STATUS_SECONDS)
        self._wait([c for c in changes if c.after and missing(c, c.after)], "the objects to be ready", pending)
        self.passed_over += filter(None, map(_why_passed_over, changes))

    def wait_gone(self, changes: list[Change]) -> None:
        def pending(change: Change, found: Object | None) -> str | None:
            if found is None or found["metadata"]["uid"] != dig(change.before, "metadata", "uid"):
                return None
            conditions = dig(found, "status", "conditions", default=()) if found["kind"] == "Namespace" else ()
            reasons = [explain(each) for each in conditions if each["status"] == "True"]
            reasons += (f"held by {name}" for name in dig(found, "metadata", "finalizers", default=()))
            return "; ".join(reasons) or "it is terminating"

        self._wait([change for change in changes if change.before], "the objects to be deleted", pending)

    def _wait(self, changes: list[Change], goal: str, pending: Callable[[Change, Object | None], str | None]) -> None:
        """One watch for each kind and namespace; by name where it has a single object."""
        groups: dict[str, list[Change]] = {}
        for change in changes:
            groups.setdefault(change.path.rpartition("/")[0], []).append(change)
        selections = {}
        for source, (first, *others) in groups.items():
            assert first.resource
            metadata = first.wanted["metadata"]
            name = None if others else metadata["name"]
            selections[source] = Selection(first.resource, metadata.get("namespace"), name)

        def all_pending() -> str | None:
            reasons = []
            for source, group in groups.items():
                found = {obj["metadata"]["name"]: obj for obj in watch.objects(source)}
                for change in group:
                    if reason := pending(change, found.get(change.wanted["metadata"]["name"])):
                        reasons.append(f"{title(change.wanted)}: {reason}")
            if len(reasons) > _REASONS_SHOWN:
                reasons[_REASONS_SHOWN:] = [f"and {len(reasons) - _REASONS_SHOWN} more"]
            return "; ".join(reasons) or None

        with Watch(self.client, selections) as watch:
            watch.until(goal, all_pending, self.deadline)

    def find(self, objects: list[Object]) -> list[Change]:
        """Each object with what the cluster holds under its name."""
        changes = []
        for obj in sorted(objects, key=lambda obj: obj["kind"] not in _FIRST):
            change = Change(_encoded(obj), None)
            try:
                self._locate(change)
                change.before = self.client.get(change.path, self.deadline)
            except UnknownKindError:
                pass
            changes.append(change)
        names = Counter((c.wanted["apiVersion"].rpartition("/")[0], title(c.wanted)) for c in changes)
        if twice := [name for (_, name), count in names.items() if count > 1]:
            raise InputError(f"{twice[0]} is defined twice.")
        return changes

    def _locate(self, change: Change) -> None:
        change.resource = self.client.resource(change.wanted["apiVersion"], change.wanted["kind"], self.deadline)
        metadata = change.wanted["metadata"]
        own = metadata.pop("namespace", None)
        if change.resource.namespaced:
            if own and self.namespace and own != self.namespace:
                raise InputError(
                    f"{title(change.wanted)} names the namespace {own}, but the task names {self.namespace}."
                )
            metadata["namespace"] = own or self.namespace or self.client.default_namespace

    def _await_kind(self, change: Change) -> None:
        while True:
            try:
                return self._locate(change)
            except UnknownKindError as error:
                if self.deadline.passed:
                    raise self.deadline.error(f"the CRD of {change.wanted['kind']}", str(error)) from error
                self.client.task.waiting(f"Waiting for the CRD of {change.wanted['kind']}")
                self.client.task.clock.sleep(0.2)

    def _predict(self, change: Change, changes: list[Change]) -> Object:
        coming = [each.wanted for each in changes if each.before is None and each is not change]
        namespace = change.wanted["metadata"].get("namespace")
        if any(each["kind"] == "Namespace" and each["metadata"]["name"] == namespace for each in coming):
            return self._predict_in_default_namespace(change)
        try:
            after = self._patch(change, dry_run=True)
            # A controller may have written since we looked, which must not pass for our change.
            if change.before and change.before["metadata"]["resourceVersion"] != after["metadata"]["resourceVersion"]:
                change.before = self.client.get(change.path, self.deadline)
        except ApiError as error:
            # Admission may miss what the same set creates, such as a pod's service account.
            if error.code in (403, 404) and any(each["metadata"]["name"] in error.status["message"] for each in coming):
                return change.wanted
            raise
        return after

    def _predict_in_default_namespace(self, change: Change) -> Object:
        """The namespace does not exist yet. A dry run in `default` still finds an object that is malformed."""
        moved = change.wanted | {"metadata": change.wanted["metadata"] | {"namespace": "default"}}
        stand_in = Change(moved, change.resource)
        try:
            if self.client.get(stand_in.path, self.deadline) is None:
                self._patch(stand_in, dry_run=True)
        except ApiError as error:
            if error.code not in (403, 404) and "denied" not in str(error):  # That namespace's rules are not ours.
                raise InputError(f"{title(change.wanted)} is not valid: {error.reason}") from error
        return change.wanted

    def _patch(self, change: Change, *, dry_run: bool) -> Object:
        query = {"fieldManager": self.field_manager, "fieldValidation": "Strict", "force": str(self.force_conflicts)}
        try:
            return self.client.request(
                "PATCH",
                change.path,
                self.deadline,
                query=query | ({"dryRun": "All"} if dry_run else {}),
                body=change.wanted,
                content_type="application/apply-patch+yaml",
            )
        except ApiError as error:
            if hint := corrections(self.client, change.wanted, str(error)):
                error.add_note(hint)
            if advice := about_conflict(error, can_force=self.can_force):
                error.add_note(advice)
            raise


def _lacks_status(change: Change, found: Object) -> bool:
    """Whether it is a custom resource whose CRD declares a status that is not there. A built-in kind always has one."""
    return bool(change.resource and change.resource.has_status) and "status" not in found and "." in found["apiVersion"]


def _age(obj: Object) -> float:
    return time.time() - datetime.fromisoformat(obj["metadata"]["creationTimestamp"]).timestamp()


def _why_passed_over(change: Change) -> str | None:
    found = change.after
    if found and rollout_is_held(found):
        return f"{title(found)} is paused, so the task did not wait for it. Set spec.paused to false to roll it out."
    if found and _lacks_status(change, found):
        return f"{title(found)} has had no status for {_FIRST_STATUS_SECONDS} s, so the task took it as ready."
    return None


def _encoded(obj: Object) -> Object:
    """A copy to send: without what the server sets, as in an exported object, and with `stringData` as `data`.

    Server-side apply does not track `stringData`, so a key taken out of it would stay in the Secret.
    """
    obj = {key: value for key, value in obj.items() if key != "status"}
    obj["metadata"] = {key: value for key, value in obj["metadata"].items() if key not in BOOKKEEPING}
    if (obj["apiVersion"], obj["kind"]) == ("v1", "Secret"):
        data, text = obj.get("data") or {}, obj.pop("stringData", None) or {}
        # Checked here, because the server's own message would quote the value.
        if not all(isinstance(part, dict) and all(isinstance(v, str) for v in part.values()) for part in (data, text)):
            raise InputError(f"Every value of {title(obj)} must be text. Put numbers and booleans in quotes.")
        obj["data"] = data | {key: base64.b64encode(value.encode()).decode() for key, value in text.items()}
    return obj
