"""The ranking of a comparison's groups in words, for the console and the page alike."""

from __future__ import annotations

from collections.abc import Iterator

from ..compare.content import Content
from ..compare.ranking import Ranked, Ranking
from ..model import figures, words
from .columns import aligned

_LEAD_NOTES = {
    "within_noise": "Its lead over {next} is within the noise.",
    "too_few_runs": "The runs are too few to tell its lead over {next} from noise.",
}


def cost_title(ranking: Ranking) -> str:
    return figures.find(figures.RUN, ranking["figure"]).title


def cost(ranking: Ranking, value: float, *, at_least: bool) -> str:
    if figures.find(figures.RUN, ranking["figure"]).unit is figures.MONEY:
        return words.money(value, ranking["currency"], at_least=at_least)
    return words.amount(value, at_least=at_least)


def headline(comparison: Content, ranking: Ranking) -> str:
    if ranking["cheapest"] is None:
        return "No variant meets the objective"
    hedge = " as far as counted" if ranking["groups"][0]["lower_bound"] else ""
    return f"{named(comparison, ranking['cheapest'])} is the cheapest that meets the objective{hedge}"


def is_certain(ranking: Ranking) -> bool:
    """Whether there is a cheapest, whose cost is whole and whose lead is no noise."""
    return bool(ranking["cheapest"]) and not ranking["groups"][0]["lower_bound"] and ranking["lead"] not in _LEAD_NOTES


def named(comparison: Content, name: str) -> str:
    return next(f"{name} ({group['label']})" for group in comparison["groups"] if group["name"] == name)


def sentences(comparison: Content, ranking: Ranking) -> Iterator[str]:
    """What follows the headline: how the first compares with the next, and how sure that is."""
    first, second = ranking["groups"][:2]
    costs = f"{cost_title(ranking)}: {_cost_of(ranking, first)} for {first['group']}"
    if ranking["cheapest"] is None:
        outside = words.amount(first["outside_objective_s"], "s")
        yield f"{named(comparison, first['group'])} comes closest, with {outside} outside it. {costs}."
    else:
        yield f"{costs}, and {_cost_of(ranking, second)} for {second['group']}, {_standing(second)}."
    if ranking["lead"] in _LEAD_NOTES:
        yield _LEAD_NOTES[ranking["lead"]].format(next=second["group"])
    if first["lower_bound"]:
        yield "Its pods or nodes outlasted the watch, so its cost is a lower bound. Count the rest with tail_timeout."


def rule(ranking: Ranking) -> str:
    if allowed := ranking["allowed_outside_s"]:
        limit = words.amount(allowed, "s")
        return f"A variant meets the objective if its median run is outside it for at most {limit}, your threshold."
    return (
        "A variant meets the objective if its median run never leaves it. "
        "A threshold with a max for outside_objective_s allows more."
    )


def table(comparison: Content) -> list[str]:
    ranking = comparison["ranking"]
    if ranking is None:
        return []
    rows = [["Rank", "Variant", cost_title(ranking), "Outside the objective", ""]]
    for place, each in enumerate(ranking["groups"], 1):
        outside = words.amount(each["outside_objective_s"], "s")
        met = "meets it" if each["meets_objective"] else "misses it"
        rows.append([str(place), named(comparison, each["group"]), _cost_of(ranking, each), outside, met])
    conclusion = [f"{headline(comparison, ranking)}.", *sentences(comparison, ranking), rule(ranking)]
    return [*aligned(rows, right={0, 2, 3}), *conclusion, *ranking["assumptions"], ""]


def _cost_of(ranking: Ranking, entry: Ranked) -> str:
    return cost(ranking, entry["cost"], at_least=entry["lower_bound"])


def _standing(entry: Ranked) -> str:
    if entry["meets_objective"]:
        return "which meets it too"
    return f"which is outside it for {words.amount(entry['outside_objective_s'], 's')}"
