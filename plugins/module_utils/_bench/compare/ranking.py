"""Ranks the groups: first those that meet the objective, by cost, and then the others, by their time outside it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from ..model import figures
from ..model.prices import Prices
from . import statistics
from .groups import Group, differing
from .readings import Key
from .thresholds import Threshold

# The first of these that every group has is its cost.
_COSTS = ("money_per_month", "core_hours_per_month", "pod_seconds")
# Groups that differ in one of these had different work, or are judged differently.
_MUST_AGREE = ("stages", "traffic", "requests", "objective_")


class Ranked(TypedDict):
    group: str
    cost: float  # The median of its runs, as is the time outside.
    lower_bound: bool
    outside_objective_s: float
    meets_objective: bool


class Ranking(TypedDict):
    figure: str  # The key of the cost.
    currency: str
    allowed_outside_s: float
    cheapest: str | None  # Of the groups that meet the objective.
    lead: statistics.Verdict | None  # Of the cheapest's cost against that of the next one that meets it.
    groups: list[Ranked]
    assumptions: list[str]


def whole_run(figure: str) -> Key:
    return Key(figures.find(figures.RUN, figure), None, "run")


OUTSIDE = whole_run("outside_objective_s")


def contenders(groups: Sequence[Group]) -> list[Group]:
    """The groups with valid runs whose result is their settings' doing."""
    return [group for group in groups if group.runs and "interference" not in group.settings]


def prices_differ(groups: Sequence[Group]) -> bool:
    prices = [run.prices for group in groups for run in group.runs]
    return any(each != prices[0] for each in prices)


def ranking(all_groups: Sequence[Group], thresholds: Sequence[Threshold], confidence: float) -> Ranking | None:
    """None unless there are several groups whose costs can be held against each other."""
    groups = contenders(all_groups)
    if len(groups) < 2 or prices_differ(groups) or any(name.startswith(_MUST_AGREE) for name in differing(groups)):
        return None
    known = (key for key in map(whole_run, _COSTS) if all(_median(group, key) is not None for group in groups))
    cost = next(known, None)
    if cost is None:
        return None

    limits = [each.max for each in thresholds if each.covers(OUTSIDE) and each.max is not None]
    allowed = min(limits, default=0)
    ranked = sorted((_ranked(group, cost, allowed) for group in groups), key=_order)
    meeting = [each["group"] for each in ranked if each["meets_objective"]]
    lead = None
    if len(meeting) > 1:
        costs = {group.name: group.values(cost) for group in groups}
        lead = statistics.difference(costs[meeting[1]], costs[meeting[0]], confidence)["verdict"]
    first = groups[0].runs[0]
    prices = Prices(**first.prices or {})
    return {
        "figure": cost.figure.key,
        "currency": prices.currency if cost.figure.unit is figures.MONEY else "",
        "allowed_outside_s": allowed,
        "cheapest": meeting[0] if meeting else None,
        "lead": lead,
        "groups": ranked,
        "assumptions": [] if cost.figure.key == "pod_seconds" else prices.assumptions(first.duration),
    }


def _median(group: Group, key: Key) -> float | None:
    return statistics.median(group.values(key))


def _ranked(group: Group, cost: Key, allowed: float) -> Ranked:
    outside = _median(group, OUTSIDE) or 0  # A valid run has it.
    return {
        "group": group.name,
        "cost": _median(group, cost) or 0,
        "lower_bound": any(reading.lower_bound for reading in group.readings(cost)),
        "outside_objective_s": outside,
        "meets_objective": outside <= allowed,
    }


def _order(entry: Ranked) -> tuple[float, float]:
    return 0 if entry["meets_objective"] else entry["outside_objective_s"], entry["cost"]
