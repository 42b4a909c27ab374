import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.analysis import SLOW, summary

CAUGHT_UP = {"3000": 10, "2000": 10, "1000": 10, "5": 10}


@pytest.mark.parametrize(
    ("bad", "outside", "recovered"),
    [
        (dict.fromkeys((11, 12, 20), SLOW), 3, 11),
        (dict.fromkeys((11, 50), SLOW), 2, 2),
        (dict.fromkeys(range(11, 58), SLOW), 47, None),
        (dict.fromkeys((11, *range(45, 60)), SLOW), 16, None),
        ({11: {"ok": 9, "failed": {"HTTP 503": 1}}}, 1, 2),
        ({n: {"ok": 0, "latency": {}} for n in (11, 12, 13)} | {14: {"ok": 40, "latency": CAUGHT_UP}}, 3, 4),
    ],
    ids=["a relapse", "a late blip", "never", "an early blip", "errors", "a stall in which nothing ends"],
)
def test_recovery_must_last(bad, outside, recovered):
    step = summary(special=bad)["steps"][0]
    assert (step["outside_objective_s"], step["recovered_s"]) == (outside, recovered)


def test_a_stored_run_can_be_judged_by_another_objective():
    assert summary(special={11: SLOW}, given={"objective_latency_ms": 1000})["outside_objective_s"] == 0
    with pytest.raises(InputError, match="for 1%"):
        summary(given={"objective_error_rate": 1})
