"""The steps of the `job` module."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from .._errors import CancelledError, InputError, ScalebenchError
from .._kube.apply import Applier
from .._kube.changes import Change
from .._kube.client import Client
from .._kube.resources import PODS, Object, Selection, title
from .._kube.watch import Watch
from .._task import Task
from .diagnosis import pods_of
from .follow import SOURCE, Follower
from .kinds import kind_of
from .lookup import resource_of
from .plan import Action, decide, generated_name, reworked, stamped, unstamped
from .verdict import Waiting

_CLEANUP_SECONDS = 60


def run_job(objects: list[Object], params: Mapping[str, Any], task: Task) -> dict[str, Any]:
    if len(objects) > 1:
        kinds = ", ".join(dict.fromkeys(obj["kind"] for obj in objects))
        raise InputError(
            f"The definition holds {len(objects)} objects ({kinds}), and must hold one job. "
            "Apply the others with scalebench.kube.manifest; scalebench.kube.job_wait waits for several jobs."
        )
    present, metadata = params["state"] == "present", objects[0]["metadata"]
    if not (present or metadata.get("name")):
        raise InputError(
            "A job with generateName has no name to delete it by. Use cleanup, or the returned job.object."
        )
    if present and params["cleanup"] != "never" and not params["wait"]:
        raise InputError("cleanup needs wait, to know when the job has ended.")
    waiting, deadline = Waiting.from_params(params), task.deadline(params["timeout"])
    applier = Applier(Client.from_params(params, task), deadline, params["namespace"], force_conflicts=True)
    run = _Run(applier, waiting, params, _locate(applier, objects[0]))
    try:
        if present:
            run.present()
        else:
            run.absent()
    except ScalebenchError as error:
        error.details |= run.result()
        raise
    return run.result()


def _locate(applier: Applier, obj: Object) -> Change:
    if obj["metadata"].get("name"):
        return applier.find([obj])[0]
    for _ in range(10):
        name = generated_name(obj["metadata"]["generateName"])
        change = applier.find([obj | {"metadata": obj["metadata"] | {"name": name}}])[0]
        if not change.before:
            return change
    raise ScalebenchError(f"Found no free name that begins with {obj['metadata']['generateName']}.")


class _Run:
    def __init__(self, applier: Applier, waiting: Waiting, params: Mapping[str, Any], change: Change) -> None:
        self._applier = applier
        self._client = applier.client
        self._task = applier.client.task
        self._began = applier.deadline
        self._waiting = waiting
        self._params = params
        self._change = change
        self._action: Action = "unchanged"
        self._cleaned_up = False
        self._follower: Follower | None = None

    def absent(self) -> None:
        if job := self._change.before:
            if not self._task.check_mode:
                self._applier.delete([self._change])
            self._action = "deleted"
            if self._params["wait"] and not self._task.check_mode:
                self._wait_gone(job)

    def present(self) -> None:
        change, wanted = self._change, self._change.wanted
        resource = change.resource = resource_of(self._client, wanted["apiVersion"], wanted["kind"], self._began)
        if self._params["wait"]:
            self._waiting.require_an_end(kind_of(resource.api_version, resource.kind), resource.kind)
        change.wanted = stamped(wanted)
        selection = Selection(resource, wanted["metadata"].get("namespace"), wanted["metadata"]["name"])
        follower = self._follower = Follower(self._client, selection, self._waiting, self._began)
        if self._task.check_mode or not self._params["wait"]:
            self._start(follower)
            failed = any(track.verdict.outcome == "failed" for track in follower.tracks.values())
            self._cleaned_up = self._params["cleanup"] in (("always",) if failed else ("always", "on_success"))
            return
        # The watch comes first: a short job with a TTL can be over and gone before a later one would see it.
        with Watch(self._client, {SOURCE: selection}) as watch:
            watch.until("the job", lambda: None, self._began)
            change.before = next(iter(watch.objects(SOURCE)), None)
            self._start(follower)
            try:
                follower.wait(watch)
            except ScalebenchError as error:
                if self._params["cleanup"] == "always" and not isinstance(error, CancelledError):
                    with contextlib.suppress(ScalebenchError):  # The result says whether it worked.
                        self._clean_up(follower)
                raise
        if self._params["cleanup"] != "never":
            self._clean_up(follower)

    def _start(self, follower: Follower) -> None:
        change = self._change
        action = decide(
            self._applier, change, self._waiting, replace=self._params["replace"], rerun=self._params["rerun"]
        )
        if self._task.check_mode:
            self._action = action
        elif action != "unchanged":
            if action == "replaced" and change.before:
                self._applier.delete([change])
                self._action = "deleted"
                self._wait_gone(change.before)
            change.after = self._applier.write(change)
            self._action = action
        assert change.after
        change.after["metadata"].setdefault("uid", "")  # Check mode has none where a quota refused the dry run.
        follower.adopt(change.after, superseded=change.after if action == "updated" and reworked(change) else None)

    def _clean_up(self, follower: Follower) -> None:
        """With time of its own, since the job may have used all that the task had."""
        self._applier.deadline = self._task.deadline(max(self._began.remaining, _CLEANUP_SECONDS))
        (track,) = follower.tracks.values()
        self._applier.delete([Change(self._change.wanted, self._change.resource, track.obj)])
        self._wait_gone(track.obj)
        self._cleaned_up = True

    def _wait_gone(self, job: Object) -> None:
        self._task.say(f"Deleting {title(job)} and its pods")
        self._applier.wait_gone([Change(job, self._change.resource, job)])
        # A pod holds up its owner's deletion only if it asks to, which Spark's executors, for one, do not.
        while job["kind"] != "Pod" and (
            pods := [pod for pod in pods_of(self._client, job) if "deletionTimestamp" in pod["metadata"]]
        ):
            self._applier.wait_gone([Change(pod, PODS, pod) for pod in pods])

    def result(self) -> dict[str, Any]:
        tracks = self._follower.tracks.values() if self._follower else ()
        result = {
            "changed": self._action != "unchanged" or self._cleaned_up,
            "action": self._action,
            "cleaned_up": self._cleaned_up,
            "elapsed": round(self._began.elapsed, 3),
            "job": next((track.report() for track in tracks), None),
        }
        if self._task.diff and self._action != "unchanged":
            result["diff"] = unstamped(self._change).diff()
        return result
