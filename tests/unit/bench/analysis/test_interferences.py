import pytest

from tests.support.analysis import ANSWERS, CYCLE, life, reading, subject, summary, texts
from tests.support.records import gap, line, pod, target


def kinds(found):
    return [(each["kind"], each["at_s"], each["end_s"]) for each in found["interferences"]]


def status(at, percent, desired, reason):
    able = {"status": "True", "reason": reason, "message": ""}
    return reading(at, percent, AbleToScale=able) | {"desired": desired}


def of_revision(revision, lines):
    return [each | {"revision": revision} for each in lines]


CALM = [subject(), status(-1, 10, 1, "ReadyForNewScale")]
# The HPA adds a pod at 17 s, which is Ready 9.9 s after the load rose.
SCALED_UP = [
    *CALM,
    target(17, 2),
    status(17.01, 100, 2, "SucceededRescale"),
    *of_revision("v1", [pod(-3, "old", ready=True, node="n1"), *life("a", 17.1, 18, 19, 19.9)]),
]


def rollout(at):
    def ending(name, after):
        return [pod(at + after, name, terminating=True), pod(at + after + 1, name, terminating=True, gone=True)]

    new = [*life("x", at, at + 1, at + 2, at + 4), *life("y", at + 4.2, at + 5, at + 6, at + 8)]
    return of_revision("v2", new) + of_revision("v1", ending("old", 4.1) + ending("a", 8.1))


@pytest.mark.parametrize("by", [{"scaled_by": "kubectl"}, {"scaled_by": "argocd-controller"}, {}])
def test_a_scale_that_the_hpa_did_not_make_is_not_its_decision(by):
    adopted = status(25, 45, 3, "ReadyForNewScale")
    found = summary(*CALM, target(22.7, 3) | by, adopted, *life("a", 23, 24, 25, 26), *life("b", 23, 24, 25, 27))
    (scaling,), step = found["scalings"], found["steps"][0]
    assert (scaling["cause"], scaling["lag_s"], scaling["last_ready_s"]) == ("other", None, 4.3)
    assert (step["decision_s"], step["last_ready_s"], found["slowest_scaling_s"]) == (None, None, None)
    assert step["reasons"]["decision_s"] == "something other than the HPA set the replicas at 23 s"
    assert kinds(found) == [("scaled_by_other", 22.7, None)]
    assert by.get("scaled_by", "something other") in texts(found)["scaled_by_other"]
    assert "never_scaled" in texts(found)


def test_the_hpas_correction_of_such_a_scale_is_no_answer_to_the_load():
    by_hand = target(55, 4) | {"scaled_by": "kubectl"}
    found = summary(*SCALED_UP, by_hand, target(65, 1), status(65.01, 5, 1, "SucceededRescale"))
    rise, fall = found["steps"]
    assert [each["cause"] for each in found["scalings"]] == ["autoscaler", "other", "autoscaler"]
    assert (rise["decision_s"], rise["last_ready_s"]) == (7, 9.9)
    assert (fall["decision_s"], found["scalings"][2]["lag_s"]) == (None, None)


def test_a_move_whose_status_was_missed_has_no_known_cause():
    found = summary(*CALM, target(20, 2), *gap("hpa", 18, 30))
    assert (found["scalings"][0]["cause"], found["interferences"]) == (None, [])


def test_a_rollout_after_a_scale_up_leaves_its_times_alone():
    found = summary(*SCALED_UP, *rollout(36))
    assert (found["steps"][0]["last_ready_s"], found["scalings"][0]["total_s"]) == (9.9, 9.9)
    assert kinds(found) == [("rollout", 36, 45.1)]
    assert [(each["name"], each["stage"]) for each in found["pods"]] == [("a", 2), ("x", None), ("y", None)]


def test_a_scale_up_during_a_rollout_has_no_times_of_pods():
    found = summary(*SCALED_UP, *rollout(14))
    step, scaling = found["steps"][0], found["scalings"][0]
    assert (step["last_ready_s"], scaling["last_ready_s"]) == (None, None)
    assert step["reasons"]["last_ready_s"] == "a rollout began at 14 s"


def test_a_climb_that_a_rollout_interrupts_has_no_last_pod():
    more = [target(47, 3), status(47.01, 80, 3, "SucceededRescale"), *of_revision("v2", life("z", 47.1, 48, 49, 50))]
    step = summary(*SCALED_UP, *rollout(30), *more)["steps"][0]
    assert (step["first_ready_s"], step["last_ready_s"]) == (9.9, None)


def test_an_edit_of_the_hpa_is_named_and_ends_what_is_known_of_its_rules():
    edited = reading(50, 50) | {"spec": subject()["hpa"] | {"minReplicas": 2, "behavior": {}}}
    later = [each | {"spec": edited["spec"]} if each["type"] == "hpa" and each["at"] > 1049 else each for each in CYCLE]
    found = summary(*later, special=ANSWERS)
    assert texts(found)["hpa_edited"] == "At 50 s the HPA was edited: its behavior, minReplicas from 1 to 2."
    assert [step["decision_s"] for step in found["steps"]] == [10, None]
    assert found["steps"][0]["last_ready_s"] == 30


def test_a_deleted_pod_is_named_and_its_replacement_is_not_an_added_pod():
    found = summary(*SCALED_UP, pod(40, "old", terminating=True), *of_revision("v1", life("x", 40.1, 41, 42, 43)))
    assert kinds(found) == [("pods_removed", 40, None)]
    assert found["steps"][0]["last_ready_s"] == 9.9


def test_a_stages_own_eviction_is_no_interference():
    eviction = [
        line("stage", 90, number=4, rate=1),
        line("disruption", 90, stage=4, action="evict", node=None, pods=["old"]),
        pod(90.5, "old", terminating=True),
        line("disruption_end", 91, stage=4, error=None),
    ]
    assert summary(*CYCLE, *eviction)["interferences"] == []


def test_each_oom_kill_under_load_counts_once():
    def killed(at, stamp, restarts):
        return pod(at, "old", ready=True, restarts=restarts, oom_killed={"web": stamp})

    assert summary(killed(-2, "earlier", 1), killed(30, "earlier", 1))["interferences"] == []
    found = summary(killed(30, "first", 0), killed(32, "first", 1), killed(50, "second", 2))
    assert kinds(found) == [("oom_killed", 30, 50)]
    assert "web ran out of memory and was OOMKilled 2 times, first at 30 s" in texts(found)["oom_killed"]


def test_pods_that_stay_pending_for_a_cloud_quota_are_named_with_the_cause():
    message = "Node scale up in zones z1 associated with this pod failed: GCE quota exceeded."
    pending = [pod(20.2, f"p{number}", trouble="Unschedulable") for number in range(28)]
    event = line("pod_event", 31, uid="p0", reason="FailedScaleUp", message=message)
    found = summary(target(20, 31), *life("a", 20.1, 21, 22, 23), *life("b", 20.1, 21, 22, 23), *pending, event)
    assert texts(found)["pods_pending"].startswith("28 of 30 new pods stayed pending")
    assert "GCE quota exceeded" in texts(found)["nodes_refused"]


def test_a_wait_that_ends_with_a_node_is_no_interference():
    assert summary(target(20, 2), *life("a", 20.1, 80, 81, 82))["interferences"] == []


def test_pods_that_a_resource_quota_refuses_are_named():
    found = summary(target(20, 3), target(20.1, 3) | {"failure": "exceeded quota: small"}, target(80, 1))
    assert kinds(found) == [("pods_refused", 20.1, 80)]
    assert "exceeded quota: small" in texts(found)["pods_refused"]


def test_many_of_a_kind_make_one_finding():
    moves = [target(20 + number, 2 + number) | {"scaled_by": "kubectl"} for number in range(30)]
    found = summary(*CALM, *moves)
    (text,) = (each["text"] for each in found["findings"] if each["kind"] == "scaled_by_other")
    assert (len(found["interferences"]), text.endswith("29 more of this kind followed.")) == (30, True)
