import re

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.objective import Criteria
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.html.headline import tiles
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.html.run_page import run_page
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.analysis import life, texts
from tests.support.at_zero import WOKEN, at_zero, backlog, state
from tests.support.records import gap, line, target

READINGS = [backlog(at) for at in range(-1, 70)]


def summary(lines, **criteria):
    return summarise(Timeline(Record(lines)), Criteria(**criteria))


def cold_start(lines):
    (found,) = summary(lines)["cold_starts"]
    return found


def test_a_cold_start_counts_from_the_first_request_and_the_way_back_from_the_end_of_the_load():
    assert cold_start(at_zero(*WOKEN)) == {
        **{"stage": 2, "at_s": 10, "activation_s": 4, "cold_ready_s": 10, "cold_start_s": 10.5},
        **{"cold_requests_lost": 105, "to_zero_s": 14, "pods_gone_s": 16, "reasons": {}, "reason_codes": {}},
    }


def test_kedas_moves_are_the_autoscalers_and_no_window_of_the_hpa_applies_to_them():
    found = summary(at_zero(*WOKEN))
    assert [(each["cause"], each["lag_s"]) for each in found["scalings"]] == [("autoscaler", 4), ("autoscaler", 14)]
    assert [(step["seen_s"], step["decision_s"]) for step in found["steps"]] == [(4, 4), (4, 14)]
    assert (found["valid"], found["interferences"]) == (True, [])
    assert "no_metrics" not in texts(found)


def test_the_headline_is_the_cold_start():
    found = summary(at_zero(*WOKEN))
    shown = [(tile.title, tile.value.split()[0]) for tile in tiles(found)[:3]]
    assert shown == [("Cold start", "10.5"), ("Requests lost", "105"), ("Back at zero", "14")]
    assert any(text.startswith("Cold start at") for text in table(found))


def test_the_report_lists_every_cold_start_and_leads_with_one_that_never_answered():
    again = [target(61, 1, 0), state(61.1, True), *life("x", 61.2, 61.5, 62, 63)]
    refused = {"sent": 10, "failed": {"refused": 10}}
    lines = [
        each | refused | {"first_sent_at": each["at"] - 1} if each.get("second", 0) >= 60 else each
        for each in at_zero(*WOKEN, *again)
    ]
    found = summary(lines)
    assert [each["cold_start_s"] for each in found["cold_starts"]] == [10.5, None]
    assert tiles(found)[0].value is None
    section = run_page(Timeline(Record(lines)), found, {}).partition('id="cold-starts"')[2].partition("</section>")[0]
    answers = re.findall(r'data-label="Pod answers">(.*?)</td>', section, re.DOTALL)
    assert ("10.5" in answers[0], "no request got a good answer" in answers[1]) == (True, True)


def test_a_queues_answer_is_not_taken_for_a_pods():
    found = cold_start(at_zero(*WOKEN, queued=True))
    assert (found["cold_ready_s"], found["cold_start_s"], found["cold_requests_lost"]) == (10, None, 0)
    assert tiles(summary(at_zero(*WOKEN, queued=True)))[0].value.split()[0] == "10"


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ([], "not_scaled"),
        ([target(14, 1) | {"scaled_by": "kubectl"}], "ambiguous_cause"),
        ([target(14, 1)], "ambiguous_cause"),  # No trigger was active.
        ([*WOKEN, *gap("target", 11, 17)], "watch_gap"),
    ],
)
def test_without_a_known_activation_there_is_no_cold_start(more, code):
    found = cold_start(at_zero(*more))
    assert (found["cold_start_s"], found["reason_codes"]["cold_start_s"]) == (None, code)


def test_the_way_back_may_end_after_the_load_or_not_at_all():
    before = [each for each in WOKEN if each["at"] < line("", 50)["at"]]
    assert cold_start(at_zero(*before, seconds=50))["reason_codes"]["to_zero_s"] == "scale_down_unfinished"
    tail = [
        line("tail", at, wanted=wanted, pods=pods, nodes=1) for at, wanted, pods in ((51, 1, 1), (54, 0, 1), (56, 0, 0))
    ]
    found = cold_start(at_zero(*before, *tail, seconds=50))
    assert (found["to_zero_s"], found["pods_gone_s"]) == (14, 16)


def test_an_edit_and_a_failing_trigger_are_named():
    found = summary(at_zero(*WOKEN, state(30, True, ready=False), state(60, False, generation=2)))
    assert [(each["kind"], each["at_s"]) for each in found["interferences"]] == [
        ("triggers_failed", 30),
        ("hpa_edited", 60),
    ]


def test_a_backlog_over_its_limit_misses_the_objective_though_enqueueing_is_fast():
    lines = at_zero(*WOKEN, *READINGS, queued=True)
    assert summary(lines)["outside_objective_s"] == 0
    found = summary(lines, objective_metric_limit=100)
    assert found["outside_objective"] == [{"from_s": 21, "to_s": 26}]
    assert (found["scaling_metric"]["metric_peak"], found["scaling_metric"]["metric_drain_s"]) == (130, 3)


def test_a_metric_that_could_not_be_read_passes_no_objective():
    found = summary(at_zero(*WOKEN, *READINGS[:12], queued=True), objective_metric_limit=100)
    assert (found["valid"], found["scaling_metric"]["metric_peak"]) == (False, None)
    with pytest.raises(InputError, match="no readings of backlog"):
        summary(at_zero(*WOKEN), objective_metric_limit=100)
    with pytest.raises(InputError, match="exactly one of the HPA's metrics: backlog"):
        summary(at_zero(*WOKEN, *READINGS), objective_metric_limit=100, objective_metric="backlogs")


def test_a_stage_that_begins_within_a_second_is_charged_with_its_own_breach():
    lines = [each | {"at": each["at"] + 0.25} if each.get("number") == 2 else each for each in at_zero(*WOKEN)]
    assert summary(lines)["outside_objective"] == [{"from_s": 10.25, "to_s": 21}]
