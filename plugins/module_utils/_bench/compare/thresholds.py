"""Reads the user's limits on figures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from ... import _values
from ..._errors import InputError
from ..._names import nearest
from ..model import figures
from ..model.figures import Figure
from .readings import Key

_IN_FIGURES_UNIT = ("max", "min", "max_increase")
_LIMITS = (*_IN_FIGURES_UNIT, "max_increase_percent")
_EXAMPLE = "{figure: first_served_s, max: 60s}"


@dataclass(frozen=True)
class Threshold:
    """`max`, `min` and `max_increase` are in the figure's own unit."""

    figure: str
    stage: int | None = None
    endpoint: str | None = None
    max: float | None = None
    min: float | None = None
    max_increase: float | None = None
    max_increase_percent: float | None = None
    allow_null: bool = False

    @property
    def relative(self) -> bool:
        """Whether it needs a baseline."""
        return self.max_increase is not None or self.max_increase_percent is not None

    def covers(self, key: Key) -> bool:
        """Whether it limits that reading.

        Without a stage it means the whole run if that has the figure, else each rise of the load, else whatever has it.
        """
        if key.figure.key != self.figure:
            return False
        if self.endpoint is not None:
            return key.endpoint == self.endpoint
        if self.stage is not None:
            return key.stage == self.stage
        if any(figure.scope is figures.RUN for figure in _named(self.figure)):
            return key.part == "run"
        return key.part != "down" or key.figure.only == "down"

    def why_it_covers_nothing(self, keys: Iterable[Key]) -> str:
        endpoints = sorted({key.endpoint for key in keys if key.endpoint})
        if self.endpoint is not None and self.endpoint not in endpoints:
            return f"the endpoints are {', '.join(endpoints)}" if endpoints else "the run has no endpoints"
        if all(figure.streamed for figure in _named(self.figure)):
            return "no answer was streamed"
        scope = _named(self.figure)[0].scope
        if scope is figures.COLD_START:
            return "no load met the workload at zero" + (f" in stage {self.stage}" if self.stage else "")
        if scope is figures.METRIC:
            return "the run has no scaling metric of its own (set objective_metric_limit)"
        if self.stage is not None:
            return f"stage {self.stage} does not have it"
        if any(figure.scope is figures.STEP for figure in _named(self.figure)):
            return "no stage has it (under a curve, limit longest_lag_s, slowest_scaling_s or worst_breach_s)"
        return "no stage has it"


def _named(key: str) -> list[Figure]:
    """The figures that a threshold may mean by this key. The run and a step can share a key, and then its unit."""
    return [figure for figure in figures.CATALOGUE if figure.compared and figure.key == key]


def parse(data: Any, option: str) -> list[Threshold]:
    if data in (None, ""):
        return []
    if not isinstance(data, list):
        raise InputError(f"{option} must be a list, such as [{_EXAMPLE}].")
    return [_threshold(each, f"Entry {number} of {option}") for number, each in enumerate(data, 1)]


def _threshold(data: Any, where: str) -> Threshold:
    if not isinstance(data, Mapping):
        raise InputError(f"{where} must be a dictionary, such as {_EXAMPLE}.")
    keys = [field.name for field in fields(Threshold)]
    for key in data:
        if key not in keys:
            raise InputError(f"{where} has the unknown key {key}. {nearest(key, keys)}")
    given = {key: value for key, value in data.items() if value not in (None, "")}

    figure = _figure(str(given.get("figure", "")), where)
    stage = _stage(given["stage"], figure, where) if "stage" in given else None
    endpoint = _endpoint(given["endpoint"], figure, where) if "endpoint" in given else None
    if stage and endpoint:
        raise InputError(f"{where} has both a stage and an endpoint, whose figures are of the whole run.")
    limits = {key: _limit(key, given[key], figure, where) for key in _LIMITS if key in given}
    if not limits:
        raise InputError(f"{where} sets no limit on {figure.key}. Give one of {', '.join(_LIMITS)}.")
    if "min" in limits and "max" in limits and limits["min"] > limits["max"]:
        raise InputError(f"{where} has a min above its max, so nothing could pass.")
    allow_null = _values.boolean(given.get("allow_null", False), f"{where}: allow_null")
    return Threshold(figure.key, stage, endpoint, allow_null=allow_null, **limits)


def _figure(key: str, where: str) -> Figure:
    if found := _named(key):
        return found[0]
    if not key:
        raise InputError(f"{where} has no figure. docs/figures.md lists them.")
    if any(figure.key == key for figure in figures.CATALOGUE):
        raise InputError(f"{where} has the figure {key}, which is not compared and cannot be limited.")
    known = {figure.key for figure in figures.CATALOGUE if figure.compared}
    advice = nearest(key, known, "docs/figures.md lists the figures.")
    raise InputError(f"{where} has the unknown figure {key}. {advice}")


def _stage(given: Any, figure: Figure, where: str) -> int:
    stage = _values.whole_number(given, f"{where}: stage", _values.Range(1))
    if all(each.scope in (figures.RUN, figures.METRIC, figures.ENDPOINT) for each in _named(figure.key)):
        raise InputError(f"{where} has a stage, and {figure.key} is a figure of the whole run.")
    return stage


def _endpoint(given: Any, figure: Figure, where: str) -> str:
    if not any(each.scope is figures.ENDPOINT for each in _named(figure.key)):
        raise InputError(f"{where} has an endpoint, and {figure.key} is no figure of one.")
    return _values.as_text(given).strip()


def _limit(key: str, given: Any, figure: Figure, where: str) -> float:
    if key == "max_increase_percent":
        return _values.number(given, f"{where}: {key}", unit=_values.PERCENT)

    in_percent = str(given).strip().endswith("%")
    is_share = figure.unit is figures.SHARE
    if key == "max_increase" and in_percent and not is_share:
        raise InputError(
            f"{where}: {figure.key} is not a share. For {given} more, write max_increase_percent: {given}."
        )
    limit = _values.number(given, f"{where}: {key} of {figure.key}", unit=figure.unit.input)
    if is_share and limit > 1:
        advice = "" if in_percent else f" For {limit:g}% write {key}: {limit / 100:g} or {key}: {limit:g}%."
        raise InputError(f"{where}: {figure.key} is a share, so {key} cannot be above 1, which is 100%.{advice}")
    return float(f"{limit:.12g}")  # Converted, 1.1s would be a hair above 1100 ms.
