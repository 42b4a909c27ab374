"""tune.html."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast
from urllib.parse import quote

from ...model import figures, words
from ...tune.answer import Answer, Outcome, progress_of
from ...tune.results import Candidate, Choice, Estimate, Tuning
from ...tune.trials import FIGURES, Trial
from .. import answer_words, files
from ..hpa_patch import patch_text
from .charts import BLUE, GREEN, GREY
from .frame import Tone, Verdict, render
from .scatter import Point, Scatter, scatter
from .tune_template import TEMPLATE

_TONES: dict[Outcome, Tone] = {"proven": "good", "keep": "good", "missed": "bad"}
_MAX_OFF_THE_FRONT = 150
_PURPOSES = {"current": "The current settings", "probe": "A probe of what a pod can serve"}


@dataclass(frozen=True)
class Side:
    """The current or the recommended settings."""

    name: str
    colour: str
    choice: Choice
    runs: list[Trial]

    def estimate(self, key: str) -> Estimate | None:
        return cast(Mapping[str, Estimate | None], self.choice["prediction"])[key]

    def values(self, key: str) -> list[tuple[Trial, float]]:
        return [(run, value) for run in self.runs if (value := run["figures"][key]) is not None]


@dataclass(frozen=True)
class Row:
    key: str
    title: str
    top: float  # Of the scale that its bars share.


def tune_page(answer: Answer) -> str:
    tuning = answer["tuning"]
    sides = list(_sides(answer, tuning)) if tuning else []
    tone = _TONES.get(answer["outcome"], "warn")
    if tone == "good" and answer_words.costs_overlap(answer):
        tone = "warn"
    return render(
        TEMPLATE,
        [],
        answer=answer,
        tuning=tuning,
        verdict=Verdict(tone, answer_words.headline(answer), answer_words.lead(answer)),
        questions=answer_words.parts(answer),
        sides=sides,
        rows=list(_rows(sides)),
        scatter=_cost_plot(tuning, sides) if tuning else None,
        patch=patch_text(answer),
        files=files,
        figure_text=answer_words.figure_text,
        link=_link,
        purpose=lambda run: _purpose(run, sides),
    )


def _sides(answer: Answer, tuning: Tuning) -> Iterator[Side]:
    progress, recommendation = progress_of(answer), tuning["recommendation"]
    yield Side("Current", BLUE, tuning["current"], progress.usable({}))
    if recommendation and recommendation["change"]:
        yield Side("Recommended", GREEN, recommendation, progress.usable(recommendation["change"]))


def _rows(sides: Sequence[Side]) -> Iterator[Row]:
    for key in FIGURES:
        highs = [estimate["high"] for side in sides if (estimate := side.estimate(key))]
        values = [value for side in sides for _, value in side.values(key)]
        if highs or values:
            yield Row(key, figures.find(figures.RUN, key).title, max([*highs, *values]) or 1)


def _link(run: Trial) -> str:
    return f"{quote(run['run_id'])}/{files.REPORT}"


def _purpose(run: Trial, sides: Sequence[Side]) -> str:
    is_final = any(run["change"] == side.choice["change"] for side in sides)
    return _PURPOSES.get(run["purpose"]) or ("The recommendation" if is_final else "An earlier recommendation")


def _cost_plot(tuning: Tuning, sides: Sequence[Side]) -> Scatter:
    key = tuning["cost_figure"]

    def title(name: str, cost: float, outside: float, *, at_least: bool = False) -> str:
        text = answer_words.cost(tuning, cost, at_least=at_least)
        return f"{name}: {text}, and {words.amount(outside, 's')} outside the objective"

    points = []
    for each in _shown(tuning["candidates"], 1.3 * max(side.choice["cost"] for side in sides)):
        cost, outside = each["cost"], each["outside_objective_s"]
        text = title(answer_words.settings(each["change"]), cost, outside)
        points.append(Point(outside, cost, GREY, text, is_faint=not each["on_front"]))
    for side in sides:
        cost, outside = side.choice["cost"], side.choice["outside_objective_s"]
        points.append(Point(outside, cost, side.colour, title(f"{side.name}, predicted", cost, outside), side.name))
        for run, cost in side.values(key):
            outside, is_low = run["figures"]["outside_objective_s"] or 0, key in run["lower_bounds"]
            text = title(run["run_id"], cost, outside, at_least=is_low)
            points.append(Point(outside, cost, side.colour, text, link=_link(run), is_lower_bound=is_low))
    y_title = ", ".join(filter(None, (figures.find(figures.RUN, key).title, tuning["currency"])))
    return scatter(points, "time outside the objective", y_title, x_unit="s", allowed_x=tuning["allowed_outside_s"])


def _shown(candidates: Sequence[Candidate], highest_cost: float) -> list[Candidate]:
    """The front, and an even sample of the others that lie near enough to leave the plot its scale."""
    front = [each for each in candidates if each["on_front"]]
    longest = max((each["outside_objective_s"] for each in front), default=0)
    near = [each for each in candidates if each["cost"] <= highest_cost and each["outside_objective_s"] <= longest]
    others = [each for each in near if not each["on_front"]]
    return others[:: len(others) // _MAX_OFF_THE_FRONT + 1] + front
