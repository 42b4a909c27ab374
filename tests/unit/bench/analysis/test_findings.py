import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.run_table import table

from tests.support.analysis import ANSWERS, CYCLE, SLOW, answered, reading, summary, texts
from tests.support.records import line, pod, target


def test_findings_follow_from_the_data():
    limited = {"status": "True", "reason": "TooManyReplicas", "message": ""}
    found = summary(*CYCLE, reading(10, 10, ScalingLimited=limited), special=answered())
    assert texts(found)["at_max_replicas"] == "The HPA was held at maxReplicas for 5 s."
    assert texts(found)["no_traffic"] == "No new pod received traffic."
    assert "- No new pod received traffic." in table(found)
    assert texts(summary(*CYCLE, special=ANSWERS)).keys() == {"longest_phase", "waited_for_nodes"}
    swings = [target(at, 2 + at % 2) for at in range(20, 26)]
    assert "changed direction 4 times" in texts(summary(*swings))["oscillation"]
    crash = pod(30, "old", restarts=2)
    assert {"restarts", "lost_readiness", "never_scaled"} <= texts(summary(crash)).keys()


FAILING = {"ok": 5, "failed": {"HTTP 503": 5}}
DRAIN = [line("stage", 40, number=7, rate=20), line("disruption", 40, stage=7, action="drain", node="n1", pods=[])]


@pytest.mark.parametrize(
    ("bad", "more", "text"),
    [
        (
            dict.fromkeys(range(12, 84), SLOW),
            [],
            "Latency was still over the objective when the load fell at 60 s. It recovered at 84 s.",
        ),
        (
            dict.fromkeys(range(12, 50), SLOW) | dict.fromkeys(range(50, 100), FAILING),
            [],
            "The error rate was still over the objective when the load fell at 60 s. "
            "It had not recovered when the load ended at 100 s.",
        ),
        (
            dict.fromkeys(range(12, 57), SLOW),
            [],
            "The workload had been back within the objective for only 3 s when the load fell at 60 s. "
            "It recovered at 57 s.",
        ),
        (
            dict.fromkeys(range(12, 45), SLOW),
            DRAIN,
            "Latency was still over the objective when a disruption began at 40 s. It recovered at 45 s.",
        ),
        (dict.fromkeys(range(90, 100), SLOW), [], "Latency was still over the objective when the load ended at 100 s."),
    ],
    ids=["later", "never", "just before the end", "a disruption", "the last step"],
)
def test_a_step_without_a_recovery_says_when_the_workload_did_recover(bad, more, text):
    assert texts(summary(*more, special=bad))["not_recovered"] == text
