"""Finds the cheapest settings that meet the objective.

Every candidate is simulated a few times. Those that look best are then simulated in full, in a few rounds, and only
these can be recommended: among a thousand candidates, some pass a few draws by luck.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from ..._task import Task
from ..model import hpa_spec, words
from ..model.search import SearchSettings
from .candidates import Space, pods_needed
from .fit import Model
from .hpa import Change, Hpa
from .prediction import UNTRIED_SECONDS, Pricing, prediction, reservations
from .results import Candidate, Choice, Prediction, Tuning
from .service import Service
from .simulation import simulate, step_seconds
from .traffic import Traffic

CONFIDENCE = 0.95
# Pods times steps times draws, for all candidates. It bounds the time of a pass.
_BUDGET = 4e8
_MAX_SCREENING_DRAWS = 6
_FULL_DRAWS = (20, 60)
_FINALISTS = 24
_ROUNDS = 3
# Settings that cost up to this much more than the cheapest are as good, and the smallest change among them wins.
_SAME_COST = 0.02


@dataclass(frozen=True)
class _Trial:
    change: Change
    hpa: Hpa
    cost: float
    outside: float
    chance: float
    prediction: Prediction | None  # Only if it was simulated in full.

    @property
    def meets(self) -> bool:
        return self.chance >= CONFIDENCE


class Search:
    def __init__(self, model: Model, traffic: Traffic, settings: SearchSettings, task: Task) -> None:
        self._model, self._traffic, self._settings, self._task = model, traffic, settings, task
        self._space = Space(model, traffic, settings)
        self._pricing = Pricing(model.service, model.prices, traffic)
        steps = traffic.seconds / step_seconds(model.service, traffic)
        pods = min(2 * pods_needed(model, traffic, settings.margin) + 2, max(model.hpa.spec["maxReplicas"], 50))
        self._affordable_runs = _BUDGET / (steps * pods)

    def run(self) -> Tuning:
        changes = self._space.changes()
        draws = int(np.clip(self._affordable_runs / len(changes) / 2, 1, _MAX_SCREENING_DRAWS))
        trials = self._try(changes, draws, f"Simulating {words.count(len(changes), 'candidate')}")
        for number in range(_ROUNDS):
            is_settled = number > 0 and draws == 1 and self._best(trials)  # Another round would take long.
            finalists = [] if is_settled else self._finalists(trials)
            if finalists:
                checked = self._in_full([trials[index].change for index in finalists], "Checking the best of them")
                for index, trial in zip(finalists, checked, strict=True):
                    trials[index] = trial
        return self._result(trials)

    def _try(self, changes: Sequence[Change], draws: int, title: str, service: Service | None = None) -> list[_Trial]:
        """Each in that many draws with the traffic as it is, and as many with the margin."""
        service, pricing, settings = service or self._model.service, self._pricing, self._settings
        hpas = [self._model.hpa.changed(change, service) for change in changes]
        factors = [1] * draws + [1 + settings.margin] * draws
        outcome = simulate(
            service,
            hpas,
            self._traffic,
            factors,
            pricing.period,
            lambda share: self._task.waiting(f"{title}: {share:.0%}"),
        )
        # What no run has shown to work is not taken to work.
        risk = np.maximum(outcome.outside, outcome.untried * (outcome.untried > UNTRIED_SECONDS))
        chances = np.mean(risk[draws:] <= settings.allowed_outside + 1e-6, axis=0)
        outside, as_planned = np.median(risk[:draws], axis=0), outcome.of_draws(slice(draws))
        return [
            _Trial(
                change,
                hpa,
                cost=float(np.median(pricing.costs(as_planned, index, hpa)[pricing.figure])),
                outside=float(outside[index]),
                chance=float(chances[index]),
                prediction=prediction(as_planned, index, hpa, pricing) if draws >= _FULL_DRAWS[0] else None,
            )
            for index, (change, hpa) in enumerate(zip(changes, hpas, strict=True))
        ]

    def _in_full(self, changes: Sequence[Change], title: str, service: Service | None = None) -> list[_Trial]:
        draws = int(np.clip(self._affordable_runs / _FINALISTS / 2, *_FULL_DRAWS))
        return self._try(changes, draws, title, service)

    def _finalists(self, trials: Sequence[_Trial]) -> list[int]:
        """The current settings, and of those that may beat the best so far the cheapest and a sample of the rest."""
        best = min((each.cost for each in trials if each.prediction and each.meets), default=math.inf)
        hopeful = [
            index
            for index, each in enumerate(trials)
            if index and not each.prediction and each.chance >= 0.8 and each.cost < best * (1 + _SAME_COST)
        ]
        hopeful.sort(key=lambda index: (round(math.log(trials[index].cost) / _SAME_COST), self._size(trials[index])))
        places = np.geomspace(1, len(hopeful), _FINALISTS).round().astype(int) - 1 if hopeful else []
        chosen = list(dict.fromkeys([*(hopeful[place] for place in places), *hopeful]))[: _FINALISTS - 1]
        return chosen if trials[0].prediction else [0, *chosen]

    def _size(self, trial: _Trial) -> int:
        return len(self._model.hpa.differences(trial.hpa))

    def _best(self, trials: Sequence[_Trial]) -> _Trial | None:
        meeting = [each for each in trials if each.prediction and each.meets and self._space.allows(each.change)]
        lowest = min((each.cost for each in meeting), default=0)
        as_cheap = [each for each in meeting if each.cost <= lowest * (1 + _SAME_COST)]
        return min(as_cheap, key=lambda each: (self._size(each), -each.chance, each.cost), default=None)

    # --- The result

    def _result(self, trials: Sequence[_Trial]) -> Tuning:
        model, pricing, current, best = self._model, self._pricing, trials[0], self._best(trials)
        ordered = sorted(trials, key=lambda each: (each.cost, each.outside))
        least_so_far = np.minimum.accumulate([math.inf, *(each.outside for each in ordered)])
        front = {id(each) for each, least in zip(ordered, least_so_far, strict=False) if each.outside < least}

        def candidate(trial: _Trial) -> Candidate:
            return {
                "change": dict(trial.change),
                "cost": float(f"{trial.cost:.4g}"),
                "outside_objective_s": round(trial.outside, 1),
                "meets_objective": trial.meets and trial.prediction is not None,
                "on_front": id(trial) in front,
            }

        def choice(trial: _Trial) -> Choice:
            return {
                **candidate(trial),
                "differences": model.hpa.differences(trial.hpa),
                "hpa_spec": dict(trial.hpa.spec),
                "prediction": cast(Prediction, trial.prediction),  # The current and the best always have one.
                "chance": round(trial.chance, 3),
            }

        recommendation = choice(best) if best else None
        return {
            "recommendation": recommendation,
            "current": choice(current),
            "saving": round(1 - best.cost / current.cost, 4) if best else None,
            "patch": _patch(model.hpa, best.hpa) if best else None,
            "candidates": [candidate(each) for each in ordered],
            "advice": [] if best else list(self._advice(trials)),
            "cost_figure": pricing.figure,
            "currency": model.prices.currency if model.prices and pricing.figure == "money_per_month" else "",
            "objective": model.service.objective.describe(),
            "allowed_outside_s": self._settings.allowed_outside,
            "margin": self._settings.margin,
            "assumptions": [*pricing.assumptions(), *self._assumptions(recommendation)],
            "fit": model.fit,
        }

    def _assumptions(self, recommendation: Choice | None) -> Iterator[str]:
        service = self._model.service
        if service.serving.capacity is None:
            yield (
                f"No run overloaded a pod, so settings count only if they keep each near the "
                f"{words.number(service.serving.highest_load)} requests a second that one was seen to serve. A run "
                "with a step that overloads the pods at rest may show cheaper ones."
            )
        if recommendation:
            yield from reservations(service, self._traffic, recommendation["prediction"])
            if "cpu_request" in recommendation["change"]:
                yield "A pod is taken to serve as much with another CPU request, which needs spare CPU on its node."

    # --- If nothing meets the objective

    def _advice(self, trials: Sequence[_Trial]) -> Iterator[str]:
        closest = min(trials, key=lambda each: (each.outside, -each.chance, each.cost))
        settings = self._settings
        yield (
            f"No candidate stays within {words.amount(settings.allowed_outside, 's')} outside the objective "
            f"in 19 of 20 runs with {words.amount(settings.margin, 'share')} more traffic. "
            f"Without that margin, the best is outside for {words.amount(closest.outside, 's')}."
        )
        remedies = [text for text in (self._more_pods_at_rest(), self._faster_start(closest)) if text]
        yield from remedies or [self._no_remedy()]

    def _more_pods_at_rest(self) -> str | None:
        model = self._model
        least, most = hpa_spec.bounds(model.hpa.spec)
        plenty = min(2 * pods_needed(model, self._traffic, self._settings.margin), 999)
        counts = sorted({round(each) for each in np.geomspace(least, max(plenty, least), _FINALISTS)})
        changes = [{"min_replicas": count, "max_replicas": max(most, count + 1, plenty // 2)} for count in counts]
        enough = next((each for each in self._in_full(changes, "Trying more pods at rest") if each.meets), None)
        if enough is None:
            return None
        return f"More pods at rest would meet it. {'. '.join(model.hpa.differences(enough.hpa))}."

    def _faster_start(self, closest: _Trial) -> str | None:
        service = self._model.service
        now = self._model.fit["parameters"]["start_s"]
        for factor in (0.5, 0.1):
            lifecycle = replace(
                service.lifecycle,
                starting=tuple(each * factor for each in service.lifecycle.starting),
                turning_ready=tuple(each * factor for each in service.lifecycle.turning_ready),
                routing=service.lifecycle.routing * factor,
                room=None,
            )
            (trial,) = self._in_full([closest.change], "Trying a faster start", replace(service, lifecycle=lifecycle))
            if trial.meets and now:
                nodes = " on nodes that are already there" if service.lifecycle.room else ""
                settings = "".join(f" {each}." for each in self._model.hpa.differences(trial.hpa))
                return (
                    f"A faster start would meet it: pods that serve after {words.amount(now * factor, 's')}{nodes}, "
                    f"where they now take {words.amount(now, 's')}.{settings}"
                )
        return None

    def _no_remedy(self) -> str:
        serving = self._model.service.serving
        return (
            "Neither more pods nor a faster start would meet it. Without any queue, "
            f"{words.amount(serving.slow_shares[0], 'share')} of the requests were over its latency, and "
            f"{words.amount(serving.failed_share, 'share')} failed. Make the service faster, loosen the objective, or "
            "judge it over a longer objective_window."
        )


def _patch(before: Hpa, after: Hpa) -> dict[str, Any]:
    return {"spec": {key: value for key, value in after.spec.items() if value != before.spec.get(key)}}
