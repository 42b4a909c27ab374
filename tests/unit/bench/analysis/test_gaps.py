import pytest

from tests.support.analysis import ANSWERS, CYCLE, summary
from tests.support.records import line, pod

SOURCES = ("target", "hpa", "pod", "node")
CLEAN = summary(*CYCLE, special=ANSWERS)


def pause(source, start, end, **resumed):
    return [line("lost", start, source=source, reason="Cut."), line("synced", end, source=source, **resumed)]


def step_with(*more):
    return summary(*CYCLE, *more, special=ANSWERS)["steps"][0]


@pytest.mark.parametrize("said", [{"resumed": True}, {}], ids=["recorded", "an older record"])
@pytest.mark.parametrize("seconds", [0.02, 1.3], ids=["a proxy", "a credential plugin"])
def test_a_watch_that_resumes_without_loss_costs_no_figure(seconds, said):
    pauses = [each for source in SOURCES for at in (11, 17, 44, 71) for each in pause(source, at, at + seconds, **said)]
    found = summary(*CYCLE, *pauses, special=ANSWERS)
    assert found["steps"][0]["first_served_s"] == 18.5
    assert {key for key in found if found[key] != CLEAN[key]} == {"coverage", "gaps"}
    assert all(gap["resumed"] for gap in found["gaps"])


def test_a_change_that_came_with_the_replay_has_no_time():
    step = step_with(*pause("target", 18, 19.99, resumed=True))
    assert (step["decision_s"], step["reason_codes"]["decision_s"]) == (None, "watch_gap")


def test_a_delayed_change_costs_only_the_figures_that_begin_or_end_with_it():
    step = step_with(*pause("pod", 22.4, 22.99, resumed=True))
    assert (step["first_ready_s"], step["phases"]["node_wait_s"]) == (17, 0.5)
    assert (step["phases"]["starting_s"], step["phases"]["turning_ready_s"]) == (None, None)


@pytest.mark.parametrize(
    "lines",
    [
        pause("pod", 24.5, 25, resumed=False),
        [*pause("pod", 24.5, 25), pod(24.999, "other", listed=True)],
        [*pause("pod", 21.5, 24.5, resumed=True), *pause("pod", 24.51, 24.6, resumed=False)],
    ],
    ids=["a new list", "an older record's list", "a 410"],
)
def test_a_watch_that_listed_again_may_have_missed_anything(lines):
    assert step_with(*lines)["reason_codes"]["first_ready_s"] == "watch_gap"


def test_a_long_delay_costs_the_sums_over_the_load():
    assert summary(*CYCLE, *pause("pod", 5, 20.49, resumed=True))["reason_codes"]["pod_seconds"] == "watch_gap"
    assert summary(*CYCLE, *pause("pod", 45, 50, resumed=True))["pod_seconds"] == CLEAN["pod_seconds"]


def test_a_change_that_a_quick_reconnection_delayed_keeps_its_time():
    assert step_with(*pause("target", 19.97, 19.999, resumed=True))["decision_s"] == 10


@pytest.mark.parametrize("resumed", [True, False])
def test_brief_pauses_that_lose_nothing_leave_a_run_valid_however_many(resumed):
    pauses = [each for at in range(0, 100, 5) for each in pause("node", at, at + 1, resumed=resumed)]
    found = summary(*pauses)
    assert (found["coverage"], found["valid"]) == (0.8, resumed)
