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


# A negative seed has the scenario of the positive one, with other timing.
ONCE_WRONG = {
    304: "on a ramp, a reading from when there were more pods",
    427: "before a fall, a reading from when there were more pods",
    793: "one slow reading moves the HPA down four times, and it swings back",
    778: "the HPA went up after the load fell",
    841: "a move within two seconds of the call",
    -322: "the load that called is long over",
    564: "a threshold from a reading during which pods were added",
    670: "the same with slow metrics",
    698: "the same before a move down",
    -359: "a threshold from one odd reading that several lines hold",
    617: "hanging requests lower the reading before a step down",
    668: "hanging requests cause the move after a step down",
    859: "hanging requests cause the first of two moves",
    -185: "hanging requests cause the move after a curve fell",
    -161: "a capacity from readings during which requests hung",
    906: "a reading from when there were fewer pods",
    831: "the readings return within the tolerance before the move",
    -651: "the step is seen only after the reading behind the move",
    901: "an HPA without behavior goes on for an earlier reading",
    815: "somebody scales up a moment after the HPA scaled down",
    -656: "a move just after the step's end",
    -452: "somebody removes the step's pod before it has a node",
    -467: "a move down gives up pods that a quota had refused",
    899: "a watch gap hides that an evicted pod is no longer wanted",
}


@pytest.mark.parametrize("seed", ONCE_WRONG, ids=ONCE_WRONG.get)
def test_a_rare_case_has_no_wrong_figure(seed):
    assert [str(claim) for claim in Case(seed).claims() if claim.is_wrong] == []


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
