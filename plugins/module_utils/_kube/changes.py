"""What an apply or a delete did to one object, and how to show that without showing secrets."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

import yaml

from .resources import Object, Resource, dig, title

# The metadata that the server sets.
BOOKKEEPING = ("managedFields", "resourceVersion", "generation", "uid", "creationTimestamp")
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_HIDDEN = "(hidden)"


@dataclass
class Change:
    """`before` or `after` is None where the object does not exist."""

    wanted: Object
    resource: Resource | None  # None while the kind's CRD is not installed.
    before: Object | None = None
    after: Object | None = None

    @property
    def path(self) -> str:
        assert self.resource
        return self.resource.path(self.wanted["metadata"].get("namespace"), self.wanted["metadata"]["name"])

    @property
    def action(self) -> str:
        if _declared(self.before) == _declared(self.after):
            return "unchanged"
        if self.before is None:
            return "created"
        return "deleted" if self.after is None else "updated"

    def diff(self) -> dict[str, str]:
        before, after = _declared(self.before), _declared(self.after)
        sides = {"before": redacted(before), "after": redacted(after, earlier=before)}
        return {side: yaml.safe_dump(obj) if obj else "" for side, obj in sides.items()} | {
            f"{side}_header": title(self.wanted) for side in sides
        }


def _declared(obj: Object | None) -> Object | None:
    """The object without what the server and controllers keep for themselves."""
    if obj is None:
        return None
    metadata = {key: value for key, value in obj["metadata"].items() if key not in BOOKKEEPING}
    return {key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}


def redacted(obj: Object | None, earlier: Object | None = None) -> Object | None:
    """A copy fit for output: no managed fields, and a Secret's values replaced by whether they changed."""
    if obj is None:
        return None
    obj = copy.deepcopy(obj)
    obj["metadata"].pop("managedFields", None)
    if obj["kind"] == "Secret":
        dig(obj, "metadata", "annotations", default={}).pop(_LAST_APPLIED, None)
        for field in obj.keys() & {"data", "stringData"}:
            values: dict[str, Any] = obj[field] or {}
            obj[field] = {
                key: "(hidden, changed)" if earlier and dig(earlier, field, key) != value else _HIDDEN
                for key, value in values.items()
            }
    return obj
