"""Random loads and disturbances, played through a model cluster whose truth is known.

`make figures ARGS=model` plays many more. To look into one, begin with `Case(SEED).claims()`.
"""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis import (
    call,
    decision,
    due,
    gaps,
    interferences,
    moves,
    objective,
    overall,
)

from tests.support.model_cluster.judge import Case, shares_present

# The later ones each hold a rare case, such as an HPA that swings or that lacks metrics within its window.
SEEDS = (*range(60), 96, 110, 117, 142, 148, 155, 156, 184, 241, 262, 496)


@pytest.fixture(scope="module")
def cases():
    return [Case(seed) for seed in SEEDS]


@pytest.fixture(scope="module")
def claims(cases):
    return [claim for case in cases for claim in case.claims()]


def test_no_figure_is_both_present_and_wrong(claims):
    assert [str(claim) for claim in claims if claim.is_wrong] == []


def test_most_figures_are_present(claims):
    shares = shares_present(claims, lambda claim: claim.part)
    least = {"run": 0.95, "step": 0.6, "scaling": 0.8, "pod": 0.9, "disruption": 0.7, "interference": 0.8}
    assert {part: shares[part] for part in least if shares[part][0] < least[part] * shares[part][1]} == {}


def nothing(*_, **__):
    return None


def by_the_second_of_the_end(record):
    return [due.Due(line["ok"], sum(line["failed"].values()), line["latency"]) for line in record.load]


MUTATIONS = {
    "a step is credited with the answer to the load before": (decision.Decision, "_load_before_reaches", nothing),
    "every move is the autoscaler's": (moves, "_cause", lambda *_, **__: "autoscaler"),
    "rollouts go unnoticed": (interferences, "find_rollouts", lambda _: ()),
    "the load calls just before the move": (call.Call, "_crossing", lambda _, pieces, __: pieces[-1].end),
    "watch gaps are ignored": (gaps.Gap, "spoils", nothing),
    "timeouts count as latencies": (overall, "is_lower_bound", nothing),
    "a request counts when it ended": (objective, "by_due_second", by_the_second_of_the_end),
}


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_a_fault_of_the_analysis_is_found(cases, monkeypatch, mutation):
    monkeypatch.setattr(*MUTATIONS[mutation])
    assert any(claim.is_wrong for case in cases for claim in case.claims())
