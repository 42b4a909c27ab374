"""One job, followed by its UID from one state to the next."""

from __future__ import annotations

from collections import deque
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from .._kube.changes import redacted
from .._kube.resources import Object, title
from .attempts import counted_failures
from .diagnosis import Diagnosis
from .verdict import OUTDATED, Verdict

_TIMELINE_LENGTH = 100


@dataclass
class Track:
    obj: Object
    # The job as it stood at a change of its spec, for a controller that does not say which generation it has seen.
    superseded: Object | None = None
    verdict: Verdict = field(default_factory=lambda: Verdict("unfinished", ""))
    timeline: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=_TIMELINE_LENGTH))
    diagnosis: Diagnosis | None = None
    attempts: list[dict[str, Any]] = field(default_factory=list)

    @property
    def failed_attempts(self) -> int:
        """The status may not count every failure, and pods may have been deleted, so the higher count holds."""
        failed_pods = sum(each["phase"] == "Failed" for each in self.attempts)
        restarts = sum(int(each["restarts"]) for each in self.attempts)
        return max(counted_failures(self.obj), failed_pods + restarts)

    @property
    def ended(self) -> bool:
        return self.verdict.outcome != "unfinished"

    def see(self, obj: Object, verdict: Verdict, at: float, elapsed: float) -> bool:
        """Take in a newer object, and say whether its state has changed. The first ending stands."""
        if self.ended or obj["metadata"].get("generation", 0) < self.obj["metadata"].get("generation", 0):
            return False
        if self.superseded and self.superseded.get("status") != obj.get("status"):
            self.superseded = None
        if self.superseded and verdict.outcome in ("succeeded", "failed"):
            verdict = OUTDATED
        if verdict.outcome == "unfinished" and "deletionTimestamp" in obj["metadata"]:
            verdict = self.deleted()
        # A batch Job has only its counts to tell by, and none is ready between two pods or after the last.
        if (self.verdict.state, verdict.state) == ("Running", "Pending") and obj["apiVersion"] == "batch/v1":
            verdict = replace(verdict, state="Running")
        changed = (verdict.state, verdict.outcome) != (self.verdict.state, self.verdict.outcome)
        self.obj, self.verdict = obj, verdict
        if changed:
            time = datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")
            entry = {"time": time, "elapsed": round(elapsed, 3), "state": verdict.state, "reason": verdict.reason}
            self.timeline.append(entry)
        return changed

    def deleted(self) -> Verdict:
        reason = f"it was last {self.verdict.state}" if self.verdict.state else ""
        return Verdict("deleted", "Deleted", reason)

    def __str__(self) -> str:
        reason = " ".join(self.verdict.reason.split())[:200]
        return f"{title(self.obj)} is {self.verdict.state}" + (f" ({reason})" if reason else "")

    def summary(self) -> dict[str, Any]:
        metadata = self.obj["metadata"]
        identity = {"api_version": self.obj["apiVersion"], "kind": self.obj["kind"]}
        identity |= {key: metadata.get(key) for key in ("namespace", "name", "uid")}
        history = {"timeline": list(self.timeline), "failed_attempts": self.failed_attempts, "attempts": self.attempts}
        return identity | asdict(self.verdict) | history

    def report(self) -> dict[str, Any]:
        return self.summary() | asdict(self.diagnosis or Diagnosis()) | {"object": redacted(self.obj)}
