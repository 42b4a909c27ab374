from tests.support.analysis import life, summary
from tests.support.records import gap, line, target


def test_a_disruption_has_its_cost_and_ends_the_step_before():
    lines = [
        target(20, 2),
        *life("a", 20, 21, 22, 23, 40.2, 43),
        line("stage", 40, number=7, rate=20),
        line("disruption", 40.1, stage=7, action="drain", node="n1", pods=["a"]),
        *life("spare", 40.21, 41, 42, 47.1),
        line("disruption_end", 43.1, stage=7, error=None),
    ]
    found = summary(*lines, special={41: {"ok": 7, "failed": {"connection refused": 3}}})
    (cost,) = found["disruptions"]
    names = ("pods_evicted", "duration_s", "requests_lost", "replaced_s", "recovered_s")
    assert [cost[name] for name in names] == [1, 3, 3, 7, 1.9]
    assert [found["steps"][0][name] for name in ("end_s", "last_ready_s", "outside_objective_s")] == [40, 13, 0]
    failing = {n: {"failed": {"timeout": 1}} for n in (38, 41)}
    assert summary(*lines, special=failing)["disruptions"][0]["requests_lost"] is None
    assert summary(*lines, *gap("pod", 40, 41))["disruptions"][0]["pods_evicted"] is None
    rising = [each | {"rate": 90} if each.get("number") == 7 else each for each in lines]
    assert summary(*rising)["disruptions"][0]["reasons"]["requests_lost"] == "the load rose at the same time"
