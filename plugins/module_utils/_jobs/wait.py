"""The steps of the `job_wait` module."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

from .._errors import InputError, ScalebenchError
from .._kube.client import Client
from .._kube.resources import Object, Selection
from .._kube.watch import Watch
from .._task import Task
from .follow import SOURCE, Follower
from .kinds import kind_of
from .lookup import resource_of
from .rules import read
from .verdict import Waiting

_SPEC_READ_HERE = ("suspend", "runPolicy", "selector")


def wait_for_jobs(params: Mapping[str, Any], task: Task) -> dict[str, Any]:
    name = (params["name"] or "").strip() or None
    labels = ",".join(filter(None, (each.strip() for each in params["label_selectors"] or ()))) or None
    if bool(name) == bool(labels):
        raise InputError("Give either name or label_selectors, to say which jobs to wait for.")
    if params["min_jobs"] < 1 or (name and params["min_jobs"] > 1):
        raise InputError("min_jobs must be 1 or more, and more than 1 needs label_selectors.")
    waiting, deadline = Waiting.from_params(params), task.deadline(params["timeout"])
    client = Client.from_params(params, task)
    resource = resource_of(client, params["api_version"], params["kind"] or "Job", deadline)
    waiting.require_an_end(kind_of(resource.api_version, resource.kind), resource.kind)
    namespace = (params["namespace"] or client.default_namespace) if resource.namespaced else None
    if name:
        selection = Selection(resource, namespace, name)
    else:
        paths = [test.name for rule in waiting.success + waiting.failure for test in rule]
        selection = Selection(resource, namespace, labels=labels, trim=functools.partial(_slim, paths))
    follower = Follower(client, selection, waiting, deadline, params["min_jobs"], params["fail_fast"])
    try:
        if task.check_mode:  # The task before may only have pretended to create the job.
            for obj in client.list(selection, deadline)[0]:
                follower.adopt(obj)
        else:
            with Watch(client, {SOURCE: selection}) as watch:
                follower.wait(watch)
    except ScalebenchError as error:
        error.details |= _result(follower)
        raise
    return _result(follower)


def _slim(paths: list[str], obj: Object) -> Object:
    """Without the pod templates and their copies, which are most of a job."""
    obj["metadata"].pop("managedFields", None)
    obj["metadata"].get("annotations", {}).pop("kubectl.kubernetes.io/last-applied-configuration", None)
    if not isinstance(spec := obj.get("spec"), dict):
        return obj
    slim = obj | {"spec": {key: spec[key] for key in _SPEC_READ_HERE if key in spec}}
    return slim if all(read(slim, path) == read(obj, path) for path in paths) else obj


def _result(follower: Follower) -> dict[str, Any]:
    tracks = sorted(follower.tracks.values(), key=lambda track: track.obj["metadata"]["name"])
    first = next(iter(follower.at_fault() or tracks), None)
    outcomes = Counter(track.verdict.outcome for track in tracks)
    return {
        "changed": False,
        "elapsed": round(follower.deadline.elapsed, 3),
        "job": first.report() if first else None,
        "jobs": [track.summary() for track in tracks],
        "counts": dict.fromkeys(("succeeded", "failed", "deleted", "unselected", "unfinished"), 0) | outcomes,
    }
