"""Follows any number of jobs over one watch, until they have ended."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from .._errors import DeadlineError, ScalebenchError
from .._kube.client import Client
from .._kube.resources import Object, Selection, title
from .._kube.stream import Event
from .._kube.watch import Watch
from .._task import Deadline
from .attempts import attempts, restarts_in_place
from .diagnosis import diagnose, obstacle
from .kinds import kind_of
from .rules import holding
from .track import Track
from .verdict import OUTDATED, Verdict, Waiting, judge, suspended

SOURCE = "jobs"

_TOLD_SINGLY = 20  # Of more jobs than this, progress gives counts.
_EXPLAINED = 3
_LOOK_SECONDS = 15
_ATTEMPTS_SECONDS = 10
_ENDINGS = {
    "failed": "failed",
    "deleted": "was deleted before its end was seen",
    "unselected": "stopped matching label_selectors before its end",
}


class JobError(ScalebenchError):
    """A job has ended badly, or is gone."""


@dataclass
class Follower:
    client: Client
    selection: Selection
    waiting: Waiting
    deadline: Deadline
    min_jobs: int = 1
    fail_fast: bool = True
    tracks: dict[str, Track] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._kind = kind_of(self.selection.resource.api_version, self.selection.resource.kind)
        self._next_look = _LOOK_SECONDS / 3
        self._obstacle: tuple[Track | None, str] = (None, "")

    def adopt(self, obj: Object, superseded: Object | None = None) -> None:
        """Begin with a job that is already in hand."""
        track = self.tracks[obj["metadata"]["uid"]] = Track(obj, superseded)
        self._see(track, obj, judge(obj, self._kind, self.waiting), self.client.task.clock.now())

    def take(self, events: list[Event]) -> None:
        seen = [(event, event.obj) for event in events if event.obj]
        for _, obj in seen:
            # Under a name, a second UID is another job.
            if obj["metadata"]["uid"] not in self.tracks and not (self.selection.name and self.tracks):
                self.tracks[obj["metadata"]["uid"]] = Track(obj)
        for event, obj in seen:
            if (track := self.tracks.get(obj["metadata"]["uid"])) and not track.ended:
                self._see(track, obj, judge(obj, self._kind, self.waiting), event.at)
                if event.kind == "delete" and not track.ended:
                    self._lose(track, event.at)

    def wait(self, watch: Watch) -> None:
        """Raises unless all succeed."""
        try:
            watch.until(self._goal(), self._pending, self.deadline, self.take)
        except DeadlineError as error:
            connected = not watch.gaps
            lines = [str(error), *self._explain(self.at_fault(), connected), self._advice() if connected else ""]
            raise DeadlineError("\n".join(filter(None, lines))) from None
        if bad := self._bad():
            count = [f"{len(bad)} of {len(self.tracks)} jobs did not succeed."] if len(self.tracks) > 1 else []
            raise JobError("\n".join(count + self._explain(bad, connected=True)))
        self._gather_attempts()

    def _gather_attempts(self) -> None:
        """Look at the pods of the jobs that were retried. Others cost no request, unless logs are wanted."""
        task, wanted = self.client.task, self.waiting.attempt_logs
        deadline = task.deadline(_ATTEMPTS_SECONDS)
        tracks = [
            each for each in self.tracks.values() if wanted or each.failed_attempts or restarts_in_place(each.obj)
        ]
        tracks.sort(key=lambda track: -track.failed_attempts)
        for track in tracks[:_TOLD_SINGLY]:
            if not deadline.passed:
                track.attempts = attempts(self.client, track.obj, self.waiting.log_lines if wanted else 0, deadline)
            if count := track.failed_attempts:
                task.say(f"{title(track.obj)} succeeded after {count} failed {'attempt' if count == 1 else 'attempts'}")

    def at_fault(self) -> list[Track]:
        return self._bad() + [track for track in self.tracks.values() if not track.ended]

    def _bad(self) -> list[Track]:
        return [track for track in self.tracks.values() if track.verdict.outcome in _ENDINGS]

    def _see(self, track: Track, obj: Object, verdict: Verdict, at: float) -> None:
        task = self.client.task
        elapsed = max(self.deadline.elapsed - (task.clock.now() - at), 0)
        if track.see(obj, verdict, at, elapsed) and len(self.tracks) <= _TOLD_SINGLY:
            task.say(f"{elapsed:.0f} s: {track}")
        doomed = not track.ended and not track.diagnosis and holding(self._kind.doomed, obj)
        if doomed and sum(bool(each.diagnosis) for each in self.tracks.values()) < _EXPLAINED:
            track.diagnosis = diagnose(self.client, obj, self.waiting.log_lines)

    def _lose(self, track: Track, at: float) -> None:
        """A watch also reports as deleted a job whose labels no longer match, as some do when they end."""
        metadata = track.obj["metadata"]
        path = self.selection.resource.path(metadata.get("namespace"), metadata["name"])
        found = self.client.get(path, self.deadline) if self.selection.labels else None
        if found and found["metadata"]["uid"] == metadata["uid"]:
            self._see(track, self.selection.trim(found), judge(found, self._kind, self.waiting), at)
            self._see(track, track.obj, Verdict("unselected", "Unselected"), at)
        else:
            self._see(track, track.obj, track.deleted(), at)

    def _goal(self) -> str:
        return "the job" if self.selection.name else f"the jobs with {self.selection.labels}"

    def _pending(self) -> str | None:
        if self.fail_fast and self._bad():
            return None
        unfinished = [track for track in self.tracks.values() if not track.ended]
        if len(self.tracks) < self.min_jobs:
            where = f" in the namespace {self.selection.namespace}" if self.selection.namespace else ""
            if self.selection.name:
                return f"there is no {self.selection.resource.kind} {self.selection.name}{where}"
            return f"{len(self.tracks)} of at least {self.min_jobs} {self.selection.resource.kind} objects exist{where}"
        if not unfinished:
            return None
        line = "; ".join(filter(None, (str(unfinished[0]), self._look(unfinished[0]))))
        if len(self.tracks) == 1:
            return line
        states = Counter(track.verdict.state for track in self.tracks.values())
        return ", ".join(f"{count} {state}" for state, count in states.most_common(6)) + f". {line}"

    def _look(self, track: Track) -> str:
        """What holds the job up. It is looked up now and then, so that a stuck job says so before the deadline."""
        if self.deadline.passed:
            return ""
        if self.deadline.elapsed >= self._next_look:
            self._obstacle = (track, obstacle(self.client, track.obj))
            self._next_look = self.deadline.elapsed + _LOOK_SECONDS
        return self._obstacle[1] if self._obstacle[0] is track and track.verdict.state != "Suspended" else ""

    def _explain(self, tracks: list[Track], connected: bool) -> list[str]:
        timeout = self.client.task.deadline(5)
        lines = []
        for track in tracks[:_EXPLAINED]:
            verdict = track.verdict
            if track.ended:
                why = verdict.reason or f"it is {verdict.state}"
                lines.append(f"{title(track.obj)} {_ENDINGS[verdict.outcome]}: {why.rstrip('. ')}.")
            elif len(self.tracks) > 1 or not connected:
                lines.append(f"{track}.")
            if connected and not timeout.passed and verdict.outcome in ("failed", "unfinished"):
                early, track.diagnosis = track.diagnosis, diagnose(self.client, track.obj, self.waiting.log_lines)
                if early and not any(pod["log"] for pod in track.diagnosis.pods):
                    track.diagnosis.pods = early.pods or track.diagnosis.pods
            lines += track.diagnosis.lines() if track.diagnosis else ()
        return lines + ([f"There are {len(tracks) - _EXPLAINED} more; see jobs."] if tracks[_EXPLAINED:] else [])

    def _advice(self) -> str:
        track = next((each for each in self.tracks.values() if not each.ended), None)
        if track is None:
            return f"Check the namespace and the {'name' if self.selection.name else 'labels'}."
        if suspended(track.obj):
            return "It is suspended: set suspend to false, or see why its queue does not admit it."
        if track.verdict == OUTDATED:
            return "Check that its controller runs and acts on a changed spec. If not, replace the job."
        if not track.obj.get("status"):
            return f"It has no status: check that {self._kind.operator or 'its controller'} runs."
        return "If it only needs longer, raise timeout."
