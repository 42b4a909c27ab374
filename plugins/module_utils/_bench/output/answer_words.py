"""The answer of hpa_tune.yml in words, for the console, the Markdown summary and the page alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model import figures, words
from ..tune.answer import Answer, measured, progress_of
from ..tune.results import Choice, Tuning
from ..tune.trials import Change, Planned, Progress, Trial, meets_objective

_COST_UNITS = {"core_hours_per_month": "core-hours a month", "pod_seconds": "pod-seconds"}
_HEADLINES = {
    "no_saving": "Keep the current settings: the recommendation saved nothing in real runs",
    "keep": "Keep the current settings: none that meet the objective are cheaper",
    "unreachable": "No HPA settings meet the objective",
    "no_fit": "No recommendation: the model does not fit this service",
}


@dataclass(frozen=True)
class Part:
    """One of the questions that the answer has to settle."""

    title: str
    value: str  # In a word or two.
    lines: Sequence[str]


def headline(answer: Answer) -> str:
    tuning, outcome = answer["tuning"], answer["outcome"]
    if outcome in _HEADLINES or not (tuning and tuning["recommendation"]):
        return _HEADLINES[outcome]
    choice = tuning["recommendation"]
    if outcome == "missed":
        which = "recommended" if choice["change"] else "current"
        return f"Do not rely on the {which} settings: they missed the objective in a real run"
    saving = answer["measured_saving"]
    is_predicted = saving is None
    if saving is None:
        saving = tuning["saving"] or 0
    share = f"{'a predicted ' if is_predicted else ''}{abs(saving):.0%}"
    gain = f"to save {share}" if saving > 0 else f"to meet the objective, at {share} more cost"
    doubt = ", which may be noise" if saving > 0 and costs_overlap(answer) else ""
    return f"Change {words.count(len(choice['differences']), 'setting')} {gain}{doubt}"


def costs_overlap(answer: Answer) -> bool:
    """Whether the measured saving is so small that a real run of the recommendation cost as much as a current one."""
    tuning, progress = answer["tuning"], progress_of(answer)
    if not (tuning and tuning["recommendation"]) or (answer["measured_saving"] or 0) <= 0:
        return False

    def costs(change: Change) -> list[float]:
        return [cost for trial in progress.usable(change) if (cost := trial["figures"][tuning["cost_figure"]])]

    return max(costs(tuning["recommendation"]["change"])) >= min(costs({}))


def lead(answer: Answer) -> list[str]:
    """What stands right below the headline."""
    tuning, no_fit = answer["tuning"], answer["no_fit"]
    if tuning is None:
        return [no_fit["reason"]] if no_fit else []
    allowed = tuning["allowed_outside_s"]
    when = f"for all but {words.amount(allowed, 's')} of the load" if allowed else "throughout the load"
    return [f"The objective is {tuning['objective']}, {when}.", *tuning["advice"]]


def parts(answer: Answer) -> list[Part]:
    """What to change, what it saves and how sure that is. Empty without a recommendation."""
    tuning = answer["tuning"]
    if not (tuning and tuning["recommendation"]):
        return []
    choice, progress = tuning["recommendation"], progress_of(answer)
    sureness = _sureness(answer, tuning, choice, progress.usable(choice["change"]))
    if not choice["change"]:
        return [
            Part("What it costs", cost(tuning, choice["cost"]), ["As predicted for the current settings."]),
            sureness,
        ]
    title = "What to change" if answer["outcome"] in ("proven", "unproven") else "What was tried"
    change = Part(title, words.count(len(choice["differences"]), "setting"), choice["differences"])
    return [change, _saving(answer, tuning, choice, progress), sureness]


def cost(tuning: Tuning, value: float, *, at_least: bool = False) -> str:
    unit = _COST_UNITS.get(tuning["cost_figure"])
    if unit:
        return f"{words.amount(value, at_least=at_least)} {unit}"
    return f"{words.money(value, tuning['currency'], at_least=at_least)} a month"


def _saving(answer: Answer, tuning: Tuning, choice: Choice, progress: Progress) -> Part:
    key, predicted = tuning["cost_figure"], tuning["saving"] or 0
    before, after = measured(progress.usable({}), key), measured(progress.usable(choice["change"]), key)
    saving = answer["measured_saving"]
    if before and after and saving is not None:
        costs = before.median, after.median
        overlap = ", whose costs overlap" if costs_overlap(answer) else ""
        source = f"From real runs{overlap}. The model predicted {_more_or_less(predicted)}."
    else:
        saving, costs = predicted, (tuning["current"]["cost"], choice["cost"])
        source = "Predicted by the model."
        if before and after:
            source += " The real runs' pods outlasted hpa_bench_tail_timeout, so their cost is not known in full."
    lines = [f"{_more_or_less(saving)}: {cost(tuning, costs[1])}, in place of {cost(tuning, costs[0])}.", source]
    return Part("What it saves" if saving > 0 else "What it costs more", cost(tuning, abs(costs[0] - costs[1])), lines)


def _more_or_less(saving: float) -> str:
    return f"{abs(saving):.0%} {'less' if saving > 0 else 'more'}"


def _sureness(answer: Answer, tuning: Tuning, choice: Choice, proofs: list[Trial]) -> Part:
    simulated = (
        f"With {tuning['margin']:.0%} more traffic, {choice['chance']:.0%} of the simulated runs met the objective."
    )
    if not proofs:
        return Part("How sure that is", "Not proven", [_why_unproven(answer, choice), simulated])
    met = sum(meets_objective(trial, tuning) for trial in proofs)
    lines = [f"met the objective.{_outside(proofs)}"]
    current = progress_of(answer).usable({})
    if choice["change"] and current:
        of_current = sum(meets_objective(trial, tuning) for trial in current)
        lines.append(f"With the current settings {of_current} of {len(current)} did.{_outside(current)}")
    return Part("How sure that is", f"{met} of {words.count(len(proofs), 'real run')}", [*lines, simulated])


def _outside(trials: Sequence[Trial]) -> str:
    worst = max(trial["figures"]["outside_objective_s"] or 0 for trial in trials)
    return f" The time outside it was up to {words.amount(worst, 's')}." if worst else ""


def _why_unproven(answer: Answer, choice: Choice) -> str:
    problems = [trial["problem"] for trial in answer["runs"] if trial["change"] == choice["change"]]
    if problems:
        return f"No real run of these settings counts. {problems[-1]}"
    if answer["subject"]["may_change"]:
        return "The tuning ended before these settings had a real run."
    return "Your HPA was left as it is. To have these settings run for real, set hpa_bench_allow_hpa_changes=true."


def figure_text(tuning: Tuning, key: str, value: float | None, *, at_least: bool = False) -> str:
    unit = figures.find(figures.RUN, key).unit
    if unit is figures.MONEY:
        return words.money(value, tuning["currency"], at_least=at_least)
    return words.amount(value, unit.symbol, at_least=at_least)


def sentences(answer: Answer) -> Iterator[str]:
    """All that follows the headline, a line for each part."""
    yield from lead(answer)
    for part in parts(answer):
        joint = " " if part.lines[0][0].islower() else ". "
        yield f"{part.title}: {part.value}{joint}{' '.join(line.removesuffix('.') + '.' for line in part.lines)}"


def coming(run: Planned, progress: Progress) -> str:
    """Why the next run is made."""
    if run["purpose"] == "probe":
        return f"Next is a run that shows the model what a pod can serve, with {settings(run['change'])}."
    if run["purpose"] == "current":
        return "Next are the current settings again."
    return f"Next is {'the recommendation again' if progress.usable(run['change']) else 'the recommendation'}."


def settings(change: Change) -> str:
    return ", ".join(f"{name}={words.setting(value)}" for name, value in change.items())
