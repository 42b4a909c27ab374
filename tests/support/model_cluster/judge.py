"""Holds the product's summary of a played scenario against the truth."""

from collections import Counter
from typing import NamedTuple

from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import figures
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from . import truth
from .cluster import Cluster
from .recording import record_of
from .scenario import draw

_KINDS = ("scaled_by_other", "rollout", "hpa_edited", "pods_removed", "oom_killed", "nodes_refused", "pods_refused")


class Claim(NamedTuple):
    """One figure of one run."""

    seed: int
    disturbed: bool
    part: str  # run, step, scaling, pod, disruption or interference.
    which: object
    key: str
    value: float | None
    truth: list[tuple[float, float]]
    lower_bound: bool = False

    @property
    def is_wrong(self):
        if self.value is None:
            return False
        return not any((self.lower_bound or low <= self.value) and self.value <= high for low, high in self.truth)

    def __str__(self):
        truths = " or ".join(f"{low:.2f} to {high:.2f}" for low, high in self.truth[:6]) or "none"
        return f"seed {self.seed}, {self.part} {self.which}: {self.key} is {self.value}, and in truth {truths}"


class Case:
    """A played scenario, its record, and its truth."""

    def __init__(self, seed):
        self.cluster = Cluster(draw(seed))
        self.lines = record_of(self.cluster)
        self._scenario = self.cluster.scenario
        self._objective = truth.Objective(self.cluster)
        self._steps = {}

    def claims(self):
        summary = summarise(Timeline(Record(self.lines)))
        parts = [
            self._of_run(summary),
            *self._of_steps(summary),
            *self._of_scalings(summary),
            *self._of_pods(summary),
            *self._of_disruptions(summary),
            self._of_interferences(summary),
        ]
        seed, disturbed = self._scenario.seed, self._scenario.is_disturbed
        return [
            Claim(seed, disturbed, part, which, key, values.get(key), ranges, key in values.get("lower_bounds", ()))
            for part, which, values, truths in parts
            for key, ranges in truths.items()
            if ranges is not None
        ]

    def _of_run(self, summary):
        values = {figure.key: figure.value_in(summary) for figure in figures.of(figures.RUN)}
        truths = truth.of_run(self.cluster, self._objective)
        if all(gap.end - gap.start < 2 for gap in self._scenario.gaps):
            truths["valid"] = truth.near(True)
        return "run", "", summary | values, truths

    def _of_steps(self, summary):
        for step in summary["steps"]:
            number = step["stage"]
            if number not in self._steps:
                self._steps[number] = truth.Step(self.cluster, self._scenario.stages[number - 1])
            yield "step", number, step | step["phases"], self._steps[number].figures(self._objective)

    def _of_scalings(self, summary):
        """A move that the summary lacks counts as withheld, and one that it invents as wrong."""
        unmatched = [move for move in self.cluster.moves if 0 <= move.at < self._scenario.end]
        for scaling in reversed(summary["scalings"]):
            at, cause = scaling["at_s"], scaling["cause"]
            values = scaling | scaling["phases"] | {"by_autoscaler": cause and cause == "autoscaler"}
            if scaling["reason_codes"].get("lag_s") == "watch_gap" and self._is_delivered_late(at):
                del values["at_s"], values["replicas_before"]  # The summary says that it was only noticed then.
            earlier = [move for move in unmatched if move.at <= at + 0.001 and move.after == scaling["replicas_after"]]
            if not earlier:
                yield "scaling", at, scaling, {"at_s": []}
                continue
            unmatched.remove(earlier[-1])
            yield "scaling", at, values, truth.of_scaling(self.cluster, earlier[-1], self._steps.values())
        for move in unmatched:
            yield "scaling", move.at, {}, truth.of_scaling(self.cluster, move, self._steps.values())

    def _is_delivered_late(self, at):
        return any(gap.source == "target" and abs(gap.end - at) < 0.01 for gap in self._scenario.gaps)

    def _of_pods(self, summary):
        by_name = {pod["name"]: pod for pod in summary["pods"]}
        for pod in self.cluster.pods:
            if 0 <= pod.marks["created"] < self._scenario.end:
                yield "pod", pod.name, by_name.get(pod.name, {}), truth.of_pod(pod)

    def _of_disruptions(self, summary):
        for each in summary["disruptions"]:
            stage = self._scenario.stages[each["stage"] - 1]
            yield "disruption", stage.number, each, truth.of_disruption(self.cluster, stage, self._objective)

    def _of_interferences(self, summary):
        named = {each["kind"]: True for each in summary["interferences"]}
        happened = {kind for _, kind in self.cluster.happened}
        return "interference", "", named, {kind: truth.near(True) if kind in happened else [] for kind in _KINDS}


def shares_present(claims, group):
    """Of the figures that exist in truth, how many are given and how many there are, by `group` of the claim."""
    existing = [claim for claim in claims if claim.truth]
    present = Counter(group(claim) for claim in existing if claim.value is not None)
    return {key: (present[key], count) for key, count in sorted(Counter(map(group, existing)).items())}
