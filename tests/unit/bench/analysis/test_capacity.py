from tests.support.analysis import ANSWERS, CYCLE, summary
from tests.support.records import T, line


def usage(at, name, cores, window=15):
    return line("usage", at + 1, pods=[{"pod": name, "until": T + at, "window_s": window, "cpu": {"web": cores}}])


def test_capacity_is_the_rate_at_which_a_pod_uses_its_request():
    special = {n: {"pods": {"old": 4, "a": 6}} for n in range(100)}
    special[0] |= ANSWERS[0]
    astride, young = usage(20, "old", 9), usage(35, "a", 9)
    found = summary(*CYCLE, astride, young, usage(55, "a", 0.15), usage(95, "old", 0.001), special=special)
    assert (found["capacity"]["per_pod"], found["capacity"]["source"]) == (8, "measured")
    assert "That is not SPEC's demand" in found["capacity"]["note"]
    assert [each["pods"] for each in found["demand"]] == [1, 3, 1]
    failing = special | {50: {"pods": {}, "failed": {"timeout": 9}}}
    assert summary(*CYCLE, usage(55, "a", 0.15), special=failing)["capacity"]["per_pod"] is None
    without = summary(*CYCLE, astride, special=special)
    assert without["capacity"] == {"per_pod": None, "source": None, "note": None}
    assert "give a pod's capacity" in without["reasons"]["elasticity"]


def test_demand_follows_users_as_they_start():
    found = summary(line("stage", 70, number=4, users=25, spawn_rate=5), given={"pod_capacity": 10})
    assert [(each["at_s"], each["pods"]) for each in found["demand"][3:]] == [(70, 1), (72, 2), (74, 3)]
