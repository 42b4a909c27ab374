"""Changes the spec of a user's autoscaler for a run, and puts it back.

The original is kept in an annotation of the object itself, which the same request writes that makes the change. So
no kill can leave a change without it, and a teardown needs nothing from the machine that made the change.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ..._errors import InputError, ScalebenchError
from ..._kube.client import Client
from ..._kube.errors import ApiError
from ..._kube.resources import Object, dig, title
from ..._task import Deadline
from .undo import undo

ANNOTATION = "scalebench.io/original"
_FIELD_MANAGER = "scalebench-sweep"

Spec = dict[str, Any]


@dataclass(frozen=True)
class _Note:
    """The annotation's content."""

    run_id: str
    owner: str
    original: Spec
    applied: Spec  # With the server's defaults.


@dataclass(frozen=True)
class Outcome:
    """The specs are None if the object is gone."""

    before: Spec | None
    after: Spec | None
    changed: bool = False
    warnings: list[str] = field(default_factory=list)


class Borrowed:
    def __init__(self, client: Client, path: str, deadline: Deadline) -> None:
        self._client = client
        self._path = path
        self._deadline = deadline

    def change(self, changed: Callable[[Spec], Spec], run_id: str, owner: str) -> Outcome:
        """Make the spec what `changed` makes of the original one. That replaces an earlier change of the same run."""
        return self._on_latest(lambda found: self._change(found, changed, run_id, owner))

    def restore(self, run_id: str | None, owner: str) -> Outcome:
        """Undo the change of that run. Without a run id, that of any run of the owner's."""
        return self._on_latest(lambda found: self._restore(found, run_id, owner))

    def _on_latest(self, work: Callable[[Object], Outcome]) -> Outcome:
        """Each write is refused if the object has changed since it was read, as its status does at every sync."""
        while True:
            found = self._client.get(self._path, self._deadline)
            if found is None:
                return Outcome(None, None)
            try:
                return work(found)
            except ApiError as error:
                if error.code != 409 or self._deadline.passed:
                    raise

    def _change(self, found: Object, changed: Callable[[Spec], Spec], run_id: str, owner: str) -> Outcome:
        refuse_another_runs_change(found, run_id)
        _refuse_controlled(found)
        note = _note_of(found) or _Note(run_id, owner, found["spec"], found["spec"])
        if found["spec"] != note.applied:
            raise ScalebenchError(
                f"Someone has edited {title(found)} since this run changed it, so the run changes it no further. "
                "If that was a GitOps controller, suspend it for the sweep."
            )
        predicted = self._write(found, changed(note.original), note, dry_run=True)["spec"]
        if predicted == found["spec"]:
            return Outcome(predicted, predicted)
        written = self._write(found, predicted, replace(note, applied=predicted))
        return Outcome(found["spec"], written["spec"], changed=True)

    def _restore(self, found: Object, run_id: str | None, owner: str) -> Outcome:
        note = _note_of(found)
        if note is None:
            return Outcome(found["spec"], found["spec"], changed=self._disown(found))
        if run_id and note.run_id != run_id:
            warning = f"{title(found)} is left as the run {note.run_id} changed it."
            return Outcome(found["spec"], found["spec"], warnings=[warning])
        if not run_id and note.owner != owner:
            raise InputError(
                f"{title(found)} was changed by a run of {note.owner or 'someone else'}, which may still be going. "
                f"To put it back all the same, set hpa_bench_run_id={note.run_id}."
            )
        undone = undo(note.original, note.applied, found["spec"])
        written = self._write(found, undone.spec, None)
        self._on_latest(lambda latest: Outcome(None, None, changed=self._disown(latest)))
        warnings = []
        if undone.kept:
            fields = ", ".join(undone.kept)
            warnings.append(f"Someone has edited {title(found)} since the run changed it. Left as it is: {fields}.")
        return Outcome(found["spec"], written["spec"], changed=True, warnings=warnings)

    def _write(self, found: Object, spec: Spec, note: _Note | None, *, dry_run: bool = False) -> Object:
        annotations = dict(dig(found, "metadata", "annotations", default={}))
        annotations.pop(ANNOTATION, None)
        if note:
            annotations[ANNOTATION] = json.dumps(asdict(note), separators=(",", ":"))
        return self._patch(found, {"/spec": spec, "/metadata/annotations": annotations}, dry_run=dry_run)

    def _disown(self, found: Object) -> bool:
        """Give up the fields that we wrote. Else the user's next server-side apply of them would be a conflict."""
        managers = dig(found, "metadata", "managedFields", default=[])
        others = [each for each in managers if each.get("manager") != _FIELD_MANAGER]
        if others == managers:
            return False
        self._patch(found, {"/metadata/managedFields": others or [{}]})  # The server ignores an empty list.
        return True

    def _patch(self, found: Object, values: dict[str, Any], *, dry_run: bool = False) -> Object:
        values = {"/metadata/resourceVersion": found["metadata"]["resourceVersion"], **values}
        body = [{"op": "add", "path": path, "value": value} for path, value in values.items()]
        query = {"fieldManager": _FIELD_MANAGER, "fieldValidation": "Strict"}
        if dry_run or self._client.task.check_mode:
            query["dryRun"] = "All"
        return self._client.request(
            "PATCH", self._path, self._deadline, query=query, body=body, content_type="application/json-patch+json"
        )


def is_changed(found: Object) -> bool:
    return _note_of(found) is not None


def refuse_another_runs_change(found: Object, run_id: str | None) -> None:
    """Its settings are not the user's, so neither a measurement nor a further change may start from them."""
    note = _note_of(found)
    if note and note.run_id != run_id:
        raise InputError(
            f"{title(found)} has been changed by the run {note.run_id} of {note.owner or 'someone else'}. "
            "If that has ended, run teardown.yml to put it back."
        )


def _refuse_controlled(found: Object) -> None:
    for owner in dig(found, "metadata", "ownerReferences", default=()):
        if owner.get("controller"):
            raise InputError(
                f"{title(found)} is controlled by the {owner['kind']} {owner['name']}, which would undo any change."
            )


def _note_of(found: Object) -> _Note | None:
    text = dig(found, "metadata", "annotations", ANNOTATION)
    if text is None:
        return None
    try:
        return _Note(**json.loads(text))
    except (ValueError, TypeError):
        raise InputError(
            f"The annotation {ANNOTATION} of {title(found)} is damaged. Check the spec by hand, and remove it."
        ) from None
