"""What it takes to have a job as defined: nothing, creating it, changing it, or replacing it."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import secrets
from typing import Any, Literal

from .._errors import InputError
from .._kube.apply import Applier
from .._kube.changes import Change
from .._kube.errors import ApiError
from .._kube.resources import Object, dig, title
from .kinds import UNKNOWN, Kind, kind_of
from .rules import conditions
from .verdict import Waiting, judge, suspended

Action = Literal["unchanged", "created", "updated", "replaced", "deleted"]

# Controllers and webhooks write to a job's spec, so the spec cannot tell whether the definition is the same.
DIGEST = "scalebench.io/definition"
# What steers a job without changing the work that it does.
_CONTROLS = {
    *("suspend", "parallelism", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished"),
    *("runPolicy", "ttlStrategy", "shutdown", "status"),
    # The same controls, as other operators name them.
    *("timeToLiveSeconds", "shutdownAfterJobFinishes", "deletionStrategy", "cleanPodPolicy", "podGC"),
    *("maxRetry", "parallelTrialCount"),
}
_NAME_LETTERS = "bcdfghjklmnpqrstvwxz2456789"
_SUFFIX = 5


def generated_name(prefix: str) -> str:
    """A name as the server would make it. Since it is made here, a repeated request cannot start a second job."""
    return prefix[: 63 - _SUFFIX] + "".join(secrets.choice(_NAME_LETTERS) for _ in range(_SUFFIX))


def stamped(wanted: Object) -> Object:
    wanted = _stamp(wanted, None)
    return _stamp(wanted, hashlib.sha256(json.dumps(wanted, sort_keys=True).encode()).hexdigest()[:32])


def _stamp(obj: Object, digest: str | None) -> Object:
    metadata = dict(obj["metadata"])
    annotations = metadata.pop("annotations", None) or {}
    if not isinstance(annotations, dict):
        raise InputError(f"The annotations of {title(obj)} must be a dictionary.")
    annotations = {key: value for key, value in (annotations | {DIGEST: digest}).items() if value is not None}
    return obj | {"metadata": metadata | ({"annotations": annotations} if annotations else {})}


def _digest(obj: Object) -> Any:
    return dig(obj, "metadata", "annotations", DIGEST)


def unstamped(change: Change) -> Change:
    """The change without the digest, for comparing and showing."""
    before, after = (obj and _stamp(obj, None) for obj in (change.before, change.after))
    return dataclasses.replace(change, before=before, after=after)


def reworked(change: Change) -> list[str]:
    """The fields of the spec whose change asks for other work."""
    before, after = (dig(obj, "spec", default={}) for obj in (change.before, change.after))
    return sorted(f"spec.{key}" for key in {*before, *after} - _CONTROLS if dig(before, key) != dig(after, key))


def decide(applier: Applier, change: Change, waiting: Waiting, *, replace: bool, rerun: str) -> Action:
    """What to do about the job. Changes nothing, and leaves in `change.after` what the server predicts."""
    wanted, before = change.wanted, change.before
    if before is None:
        change.after = applier.dry_run(change)
        return "created"
    kind = kind_of(wanted["apiVersion"], wanted["kind"])
    outcome = judge(before, kind, Waiting() if kind.success else waiting).outcome
    again = {"never": (), "on_failure": ("failed",), "always": ("failed", "succeeded")}[rerun]
    if outcome in again or "deletionTimestamp" in before["metadata"]:
        change.after = _as_new(applier, change)
        return "replaced"
    if _digest(before) == _digest(wanted):
        change.after = before
        return "unchanged"
    try:
        change.after = applier.dry_run(change)
    except ApiError as error:
        refusal = _refused_fields(error)
    else:
        if change.after["metadata"]["resourceVersion"] != before["metadata"]["resourceVersion"]:
            # A controller has written since we looked, which must not pass for our change.
            change.before = applier.client.get(change.path, applier.deadline) or before
        if unstamped(change).action == "unchanged":
            change.after = change.before
            return "unchanged"
        refusal = ", ".join(reworked(change))
        if not refusal or (_takes_effect(before, kind, ended=outcome != "unfinished") and not replace):
            return "updated"
    change.after = _as_new(applier, change)
    if not replace:
        raise InputError(
            f"{title(wanted)} exists with another definition, and this cannot be changed: {refusal}. "
            "Set replace to true to delete the job and run the new one, or give that another name."
        )
    return "replaced"


def _refused_fields(error: ApiError) -> str:
    """The fields that the server will not change. An error that is no such refusal is raised again."""
    if error.code not in (400, 422) and "denied the request" not in error.reason:
        raise error
    # The server's whole message would quote the pod template, with whatever its variables hold.
    causes = dig(error.status, "details", "causes", default=())
    fields = dict.fromkeys(cause["field"] for cause in causes if cause.get("field"))
    return ", ".join(fields) or error.reason


def _takes_effect(job: Object, kind: Kind, *, ended: bool) -> bool:
    """Whether the job's next ending can be trusted to be that of a changed spec."""
    if kind is UNKNOWN:
        return not ended or any(dig(part, "observedGeneration") for part in (job.get("status"), *conditions(job)))
    return kind.editable or (suspended(job) and not ended)


def _as_new(applier: Applier, change: Change) -> Object:
    """A dry run under another name, so that a faulty definition never costs the job that exists."""
    name = change.wanted["metadata"]["name"]
    other = generated_name(name[:-_SUFFIX])
    stand_in = change.wanted | {"metadata": change.wanted["metadata"] | {"name": other}}
    try:
        predicted = applier.dry_run(Change(stand_in, change.resource))
    except ApiError as error:
        if "exceeded quota" in error.reason:  # The old job will make room.
            return change.wanted
        # The server quotes the made-up name, which the user has never seen.
        raise InputError(str(error).replace(other, name)) from error
    after: Object = json.loads(json.dumps(predicted).replace(other, name))
    return after
