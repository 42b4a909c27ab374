"""The steps of the `manifest` module."""

from __future__ import annotations

from typing import Any

from .._errors import ScalebenchError
from .apply import Applier
from .changes import Change, redacted
from .resources import Object


def converge(applier: Applier, objects: list[Object], *, present: bool, wait: bool) -> dict[str, Any]:
    task = applier.client.task
    changes = applier.plan(objects) if present else applier.plan_deletion(objects)
    if task.check_mode:
        return outcome(changes, diff=task.diff)
    if present:
        applier.apply(changes)
    else:
        applier.delete(changes)
    try:
        if wait and present:
            applier.wait_ready(changes)
        elif wait:
            applier.wait_gone(changes)
    except ScalebenchError as error:
        error.details |= outcome(changes, diff=task.diff)
        raise
    result = outcome(changes, diff=task.diff)
    if applier.passed_over:
        result["warnings"] = applier.passed_over
    return result


def outcome(changes: list[Change], *, diff: bool) -> dict[str, Any]:
    changed = [change for change in changes if change.action != "unchanged"]
    resources = [
        {
            "api_version": change.wanted["apiVersion"],
            "kind": change.wanted["kind"],
            "namespace": change.wanted["metadata"].get("namespace"),
            "name": change.wanted["metadata"]["name"],
            "action": change.action,
            "object": redacted(change.after),
        }
        for change in changes
    ]
    return {"changed": bool(changed), "resources": resources} | ({"diff": [c.diff() for c in changed]} if diff else {})
