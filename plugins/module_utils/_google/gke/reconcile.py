"""Looks, decides and sends one request, again and again, until nothing is left to do.

No request that changes anything is ever repeated blindly. After a refusal or a lost reply the loop looks again.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from ..._errors import ScalebenchError
from ..client import Json
from ..errors import GoogleError, failure
from .api import Cluster, Operation
from .plan import Change, is_autopilot, pool_of, refuse_autopilot, subject

Plan = Callable[[Json | None, Collection[str | None]], list[Change]]  # from the cluster found, and what is new

_UNDER_WAY = {"PROVISIONING": "create", "STOPPING": "delete"}
_BROKEN = ("ERROR", "DEGRADED", "RUNNING_WITH_ERROR")
_MOST_SURPRISES = 5


@dataclass
class Outcome:
    found: Json | None = None
    operations: list[Operation] = field(default_factory=list)
    changes: dict[str, Change] = field(default_factory=dict)  # made or, in check mode, due
    picked_up: bool = False
    created: bool = False
    phases: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return bool(self.changes) or self.picked_up

    @property
    def delete_seconds(self) -> float | None:
        return next((each["seconds"] for each in self.phases if each["name"].startswith("delete ")), None)


def ensure(
    cluster: Cluster, plan: Plan, pools: Collection[str], *, pool: str | None = None, wait: bool = True
) -> Outcome:
    """Bring about the cluster with its `pools`, or only its `pool`."""
    return _Run(cluster, plan, "create", pool, {pool, *pools}, wait).converge()


def remove(cluster: Cluster, *, pool: str | None = None, wait: bool = True) -> Outcome:
    """Delete the cluster, or only its `pool`, in whatever state it is."""

    def plan(found: Json | None, new: Collection[str | None]) -> list[Change]:
        if pool:
            refuse_autopilot(found)
        there = _part(found, pool)
        if there is None or there["status"] == "STOPPING":
            return []
        return [Change("delete", pool, "DELETE", f"{cluster.path}/nodePools/{pool}" if pool else cluster.path)]

    return _Run(cluster, plan, "delete", pool, {pool}, wait).converge()


def _part(found: Json | None, pool: str | None) -> Json | None:
    return pool_of(found, pool) if pool else found


def broken(found: Json, pool: str | None = None) -> GoogleError | None:
    """Why the cluster with all its pools, or only `pool`, is not fit for use."""
    pools = [] if is_autopilot(found) else [each for each in found.get("nodePools", ()) if pool in (None, each["name"])]
    parts = [(f"The cluster {found['name']}", found)] if pool is None or found["status"] == "ERROR" else []
    for name, part in (*parts, *((f"The node pool {each['name']}", each) for each in pools)):
        if part["status"] in _BROKEN:
            return failure(
                f"{name} is in the state {part['status']} (fix it, or delete it with state: absent)", part, "broken"
            )
    return None


class _Run:
    def __init__(
        self, cluster: Cluster, plan: Plan, goal: str, pool: str | None, ours: set[str | None], wait: bool
    ) -> None:
        self.cluster, self.client, self.plan = cluster, cluster.client, plan
        self.goal, self.pool, self.ours, self.wait = goal, pool, ours, wait
        self.outcome = Outcome()
        self.pauses = self.client.pauses()
        self.done: set[str] = set()
        self.new: set[str | None] = set()
        # A request that got no clear answer, and the operations that there were before it.
        self.unanswered: tuple[Change, set[str]] | None = None
        self.surprises = 0

    def converge(self) -> Outcome:
        outcome = self.outcome
        try:
            while self.step():
                pass
            may_be_mended = self.client.task.check_mode and outcome.changes
            if (
                self.goal == "create"
                and not may_be_mended
                and outcome.found
                and (why := broken(outcome.found, self.pool))
            ):
                raise why
        except ScalebenchError as error:
            if self.unanswered:
                self.note(self.unanswered[0])
            error.details |= {"changed": outcome.changed, "created": outcome.created, "phases": outcome.phases}
            raise
        return outcome

    def step(self) -> bool:
        """Whether to go on."""
        # In this order, whatever the cluster shows has its operation in the list.
        found = self.outcome.found = self.cluster.get()
        operations = self.outcome.operations = self.cluster.operations()
        if lost := self.find_unanswered(operations):
            change, operation = lost
            # An update's operation could also be one of GKE's own, so the next look decides whether it is done.
            return self.follow(change, operation, sure=change.verb != "update", last=change.verb != "update")
        if self.goal == "create" and found and found["status"] == "ERROR":
            return False
        planned = self.plan(found, self.new)
        changes = [each for each in planned if each.what not in self.done]
        under_way = self.under_way(found)
        picking_up = {pool for pool, verb in under_way.items() if verb == self.goal and pool in self.ours}
        if self.client.task.check_mode:
            self.outcome.picked_up = bool(picking_up) and self.wait
            for change in changes:
                self.note(change)
            return False
        if not self.wait and (not changes or self.pool in picking_up):
            return False
        self.outcome.picked_up |= bool(picking_up)
        if self.wait_out(operations, under_way, changes):
            return True
        if changes:
            return self.send(changes[0], operations, last=len(changes) == 1)
        for change in planned:
            if change.verb != "update":
                raise GoogleError(f"GKE finished the request to {change.what}, but it had no effect", "failed")
            self.outcome.warnings.append(f"GKE finished the request to {change.what}, but reports another value.")
        return False

    def under_way(self, found: Json | None) -> dict[str | None, str]:
        parts = {pool: _part(found, pool) for pool in (None, *self.ours)}
        return {
            pool: _UNDER_WAY[part["status"]] for pool, part in parts.items() if part and part["status"] in _UNDER_WAY
        }

    def wait_out(self, operations: list[Operation], under_way: dict[str | None, str], changes: list[Change]) -> bool:
        """Whether there was anything to wait for. A delete is simply tried: GKE lets it cut some operations short."""
        if self.goal == "delete" and (changes or not under_way or _part(self.outcome.found, self.pool) is None):
            return False
        running = [each for each in operations if not each.done and (not self.pool or each.pool in (None, self.pool))]
        for operation in running[:1]:
            if operation.verb == self.goal and operation.pool in self.ours:
                self.outcome.picked_up = True
                self.finish(f"{self.goal} {subject(operation.pool)}", operation)
            else:
                start = self.client.deadline.elapsed
                self.cluster.finish(operation, f"another operation on {self.cluster.name} to end")
                self.phase(f"wait for {operation.kind}", round(self.client.deadline.elapsed - start, 2))
            return True
        for pool, verb in under_way.items():
            self.client.pause(next(self.pauses), f"GKE to {verb} {subject(pool)}", "it lists no operation for that")
            return True
        return False

    def send(self, change: Change, operations: list[Operation], *, last: bool) -> bool:
        try:
            answer = self.client.once("container", change.method, f"v1/{change.path}", body=change.body)
        except GoogleError as error:
            if error.kind in ("conflict", "not_found") and self.surprises < _MOST_SURPRISES:
                self.surprises += 1  # Somebody else was quicker.
            elif not error.transient:
                self.unanswered = None  # We have looked since, and it had no effect.
                raise
            if error.kind == "unavailable" and not self.unanswered:
                self.unanswered = (change, {each.name for each in operations})
            seconds = max(error.retry_after or 0, next(self.pauses))
            self.client.pause(seconds, f"GKE to take the request to {change.what}", str(error))
            return True
        return self.follow(change, Operation(answer), sure=True, last=last)

    def find_unanswered(self, operations: list[Operation]) -> tuple[Change, Operation] | None:
        if self.unanswered:
            change, earlier = self.unanswered
            targets = {change.pool, None} if change.verb == "update" else {change.pool}  # Autoscaling is the cluster's.
            for each in operations:
                if each.name not in earlier and each.verb == change.verb and each.pool in targets:
                    return change, each
        return None

    def follow(self, change: Change, operation: Operation, *, sure: bool, last: bool) -> bool:
        self.unanswered = None
        self.note(change)
        if sure:
            self.done.add(change.what)
        if change.verb == "create":
            self.new.add(change.pool)
        self.client.task.say(f"GKE is to {change.what} ({self.cluster.name}, {self.cluster.location}).")
        if not self.wait and (last or (change.verb == "create" and change.pool is None)):
            self.outcome.found = self.cluster.get()
            return False
        self.finish(change.what, operation)
        return True

    def finish(self, what: str, operation: Operation) -> None:
        operation = self.cluster.finish(operation, f"GKE to {what}")
        self.phase(what, operation.seconds)
        if operation.failed:
            part = _part(self.cluster.get(), operation.pool)
            left = "; what is left costs money until you delete it with state: absent"
            heading = f"GKE could not {what}{left if part and operation.verb == 'create' else ''}"
            report = operation.raw | {"conditions": (part or {}).get("conditions", [])}
            raise failure(f"{heading} ({self.cluster.name}, {operation.name})", report)

    def note(self, change: Change) -> None:
        self.outcome.changes.setdefault(change.what, change)
        self.outcome.created |= change.verb == "create" and change.pool == self.pool

    def phase(self, name: str, seconds: float | None) -> None:
        self.outcome.phases.append({"name": name, "seconds": seconds})
