"""Where a job stands, as a pure function of the object."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .._errors import InputError
from .._kube.readiness import explain
from .._kube.resources import Object, dig
from .kinds import Kind
from .rules import EXAMPLE, Condition, Field, Rule, conditions, holding, outdated, read, rules_of

Outcome = Literal["unfinished", "succeeded", "failed", "deleted", "unselected"]

_MAX_LOG_LINES = 1000


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    state: str
    reason: str = ""


OUTDATED = Verdict("unfinished", "Outdated", "its status is from before the last change of its spec")


@dataclass(frozen=True)
class Waiting:
    """The user's waiting options, checked."""

    success: tuple[Rule, ...] = ()
    failure: tuple[Rule, ...] = ()
    log_lines: int = 20
    attempt_logs: bool = False

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Waiting:
        if not 0 <= params["log_lines"] <= _MAX_LOG_LINES:
            raise InputError(f"log_lines must be from 0 to {_MAX_LOG_LINES}.")
        success, failure = rules_of(params["success"], "success"), rules_of(params["failure"], "failure")
        return cls(success, failure, params["log_lines"], params["attempt_logs"])

    def require_an_end(self, kind: Kind, name: str) -> None:
        if not (self.success or kind.success):
            raise InputError(
                f"It is not known how a {name} ends. List the rules, any one of which ends the wait. "
                f"Each is a condition, or a field and its values:\n{EXAMPLE}"
            )


def judge(obj: Object, kind: Kind, waiting: Waiting) -> Verdict:
    if outdated(obj.get("status"), obj):
        return OUTDATED
    state, remark = _state(obj, kind, waiting)
    wanted = holding(waiting.success or kind.success, obj)
    # The kind's own failure stands, unless it is the very thing that the user waits for.
    awaited = {test.name for rule in wanted for test in rule} if waiting.success else set()
    failures = holding(waiting.failure, obj)
    failures += (rule for rule in holding(kind.failure, obj) if not awaited & {test.name for test in rule})
    if rules := failures or wanted:
        test = rules[0][0]
        named = isinstance(test, Condition) and test.status == "True"
        return Verdict("failed" if failures else "succeeded", test.name if named else state, test.why(obj))
    if holding(kind.success, obj):
        return Verdict("failed", state, "it has ended well, but in a state that no rule of success names")
    return Verdict("unfinished", state, remark)


def suspended(obj: Object) -> bool:
    return bool(dig(obj, "spec", "suspend") or dig(obj, "spec", "runPolicy", "suspend"))


def _state(obj: Object, kind: Kind, waiting: Waiting) -> tuple[str, str]:
    """A word or two from the fields that the rules read, else from the conditions; and what the job says to it."""
    rules = (kind.success + kind.failure) or (waiting.success + waiting.failure)
    tests = [test for rule in rules for test in rule]
    fields = {test.name: test for test in tests if isinstance(test, Field) and read(obj, test.name) not in (None, "")}
    if fields:
        words = {str(read(obj, name)).lower(): str(read(obj, name)) for name in fields}
        state = ", ".join(words.values())[:100]
        return "Suspended" if suspended(obj) and state == "Running" else state, next(iter(fields.values())).why(obj)
    current = [each for each in conditions(obj) if not outdated(each, obj)]
    if true := [each for each in current if str(each.get("status")) == "True"]:
        return str(true[-1].get("type")), explain(true[-1])
    if suspended(obj):
        return "Suspended", ""
    names = {test.name for test in tests}
    if ruled := [each for each in current if each.get("type") in names and each.get("reason")]:
        return str(ruled[-1]["reason"]), str(ruled[-1].get("message", ""))  # Such as Tekton's Running.
    counts = {key: dig(obj, "status", key) for key in ("active", "ready", "succeeded", "failed")}
    counts = {key: count for key, count in counts.items() if isinstance(count, int) and count}
    state = "Running" if counts.keys() - {"active"} else "Pending"
    return state, "pods: " + ", ".join(f"{count} {key}" for key, count in counts.items()) if counts else ""
