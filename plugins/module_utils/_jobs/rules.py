"""Tests of an object's state: a condition, or a field and its values."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._errors import InputError
from .._kube.readiness import explain
from .._kube.resources import Object, dig
from .._names import nearest

_STEP = re.compile(r"""\.?([\w/-]+)|\[(\d+)\]|\[["']([^"']+)["']\]""")
_CONDITION = re.compile(r"[\w./-]+")
_KEYS = ("condition", "status", "reason", "field", "values")
_STATUSES = ("True", "False", "Unknown")

EXAMPLE = """\
  success:
    - condition: Succeeded
  failure:
    - field: status.phase
      values: [Failed, Error]"""


def read(obj: Any, path: str) -> Any:
    """The value at a path such as `status.steps[0].phase` or `metadata.labels["a.io/b"]`, or None."""
    for key, index, quoted in _STEP.findall(path):
        if index:
            obj = obj[int(index)] if isinstance(obj, list) and int(index) < len(obj) else None
        else:
            obj = dig(obj, key or quoted)
    return obj


def conditions(obj: Object) -> list[Object]:
    """A custom kind may keep anything under that name."""
    found = dig(obj, "status", "conditions")
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def outdated(part: Any, obj: Object) -> bool:
    """Whether a status or a condition says that it describes an older generation of the object."""
    observed = str(dig(part, "observedGeneration", default=""))
    # The start of a deletion counts as a generation, though the spec is the same.
    current: int = obj["metadata"].get("generation", 0) - ("deletionTimestamp" in obj["metadata"])
    return observed.isdecimal() and 0 < int(observed) < current


@dataclass(frozen=True)
class Condition:
    name: str
    status: str = "True"
    reason: str | None = None

    def _find(self, obj: Object) -> Object:
        """Some controllers append a condition again rather than change it, so the last counts."""
        return next((each for each in reversed(conditions(obj)) if each.get("type") == self.name), {})

    def holds(self, obj: Object) -> bool:
        found = self._find(obj)
        fits = str(found.get("status")) == self.status and self.reason in (None, found.get("reason"))
        return fits and not outdated(found, obj)

    def why(self, obj: Object) -> str:
        return explain(self._find(obj))


@dataclass(frozen=True)
class Field:
    name: str
    values: tuple[Any, ...]
    negated: bool = False

    def holds(self, obj: Object) -> bool:
        found = read(obj, self.name)
        return (found is not None and _text(found) in map(_text, self.values)) != self.negated

    def why(self, obj: Object) -> str:
        """Controllers put the explanation beside the field."""
        beside = read(obj, self.name.rpartition(".")[0]) if self.name.startswith("status.") else None
        texts = (dig(beside, key) for key in ("reason", "message", "errorMessage"))
        return ": ".join(str(text) for text in texts if text)


@dataclass(frozen=True)
class Present:
    """Holds if the field has any value. If negated, if it has none."""

    name: str
    negated: bool = False

    def holds(self, obj: Object) -> bool:
        return (read(obj, self.name) is not None) != self.negated

    def why(self, obj: Object) -> str:
        return ""


def _text(value: Any) -> str:
    """A template may have made text of a number or a boolean."""
    text = value if isinstance(value, str) else json.dumps(value)
    return text.lower() if text in ("True", "False") else text


Rule = tuple[Condition | Field | Present, ...]  # Holds if all its tests do.


def holding(rules: Sequence[Rule], obj: Object) -> list[Rule]:
    return [rule for rule in rules if all(test.holds(obj) for test in rule)]


def rules_of(given: Any, option: str) -> tuple[Rule, ...]:
    """From a rule or a list of rules, as users write them."""
    return tuple((_test(each, f"Rule {number} of {option}"),) for number, each in enumerate(_listed(given), 1))


def _listed(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]


def _test(given: Any, origin: str) -> Condition | Field:
    rule = given if isinstance(given, dict) else {"condition": given}
    rule = {"values" if key == "value" else key: value for key, value in rule.items() if _listed(value)}
    if unknown := sorted(map(str, rule.keys() - _KEYS)):
        raise InputError(f"{origin} has the unknown key {unknown[0]}. {nearest(unknown[0], _KEYS)}")
    name = rule.get("condition")
    if isinstance(name, str) and _CONDITION.fullmatch(name.strip()) and not rule.keys() & {"field", "values"}:
        status = str(rule.get("status", True)).capitalize()
        if status not in _STATUSES:
            raise InputError(f"{origin} has the status {rule['status']}. Choose from {', '.join(_STATUSES)}.")
        return Condition(name.strip(), status, str(rule["reason"]) if "reason" in rule else None)
    if rule.keys() != {"field", "values"}:
        raise InputError(f"{origin} needs either one condition, or a field and its values. For example:\n{EXAMPLE}")
    path = str(rule["field"]).strip("{} ").lstrip("$.")  # As kubectl's JSONPath has it.
    if not path or _STEP.sub("", path):
        raise InputError(
            f"{origin} has the field {rule['field']}, which is not a path such as status.phase, "
            'status.steps[0].state or metadata.labels["example.com/done"].'
        )
    values = _listed(rule["values"])
    if isinstance(rule["values"], str):  # As Ansible reads any list option.
        values = rule["values"].split(",")
    return Field(path, tuple(value.strip() if isinstance(value, str) else value for value in values))
