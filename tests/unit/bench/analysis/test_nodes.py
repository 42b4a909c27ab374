import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.nodes import PHASES

from tests.support.analysis import summary, texts
from tests.support.new_nodes import FULL, ONE_NODE, REPLICAS, arrives, asked, pulled, waiting
from tests.support.records import gap, line, node, pod, target


def phases(*lines):
    return {each["name"]: [each[key] for key in PHASES] for each in summary(*lines)["new_nodes"]}


def without(kind, lines):
    return [each for each in lines if each["type"] != kind]


def test_the_wait_for_a_node_is_split_into_phases_that_add_up():
    found = summary(*ONE_NODE, *REPLICAS)
    (new,), (its_pod,) = found["new_nodes"], found["pods"]
    assert [new[key] for key in (*PHASES, "image_pull_s")] == [3.5, 20, 5, 1, 7]
    assert sum(new[key] for key in PHASES) == its_pod["node_wait_s"] - 0.5
    assert (new["first_pod"], new["request_source"], new["gone_at_s"]) == ("w", "event", 92)
    assert list(found["node_scaling"].values()) == [3.5, 20, 5, 1, 7, 12]
    assert new["scheduler_message"] == its_pod["scheduler_message"] == FULL
    assert FULL in texts(found)["waited_for_nodes"]


def test_a_run_without_new_nodes_says_so():
    found = summary(*REPLICAS)
    assert found["new_nodes"] == [] and set(found["node_scaling"].values()) == {None}
    assert {found["reason_codes"][key] for key in found["node_scaling"]} == {"not_applicable"}


def test_without_events_only_the_request_and_the_pull_are_unknown():
    (new,) = summary(*without("pod_event", ONE_NODE))["new_nodes"]
    assert [new[key] for key in PHASES] == [None, None, 5, 1]
    assert set(new["reason_codes"].values()) == {"no_event"}
    assert (new["unschedulable_at_s"], new["registered_at_s"]) == (20.5, 44)


def test_nodes_answer_the_requests_in_order_whichever_pods_the_scheduler_gives_them():
    pods = [*waiting("a", 10, 61, "n4"), *waiting("b", 10, 42, "n3"), *waiting("c", 28, 41, "n2")]
    requests = [asked(12, "a", "1->3"), asked(12.2, "b", "1->3"), asked(30, "c", "3->4")]
    nodes = [*arrives("n2", 38, 40), *arrives("n3", 39, 40), *arrives("n4", 58, 60)]
    assert phases(*pods, *requests, *nodes) == {"n2": [1.5, 26, 2, 1], "n3": [1.5, 27, 1, 2], "n4": [1.5, 28, 2, 1]}


@pytest.mark.parametrize(
    "first", [[asked(12, "a")], [asked(12, "a", group="spot"), line("pod_event", 15, uid="a", reason="FailedScaleUp")]]
)
def test_a_failed_request_counts_as_asking(first):
    first = [{"message": "Quota exceeded"} | each for each in first]
    lines = [*waiting("a", 10, 61, "n2"), *first, asked(40, "a"), *arrives("n2", 58, 60)]
    assert phases(*lines) == {"n2": [29.5, 18, 2, 1]}


def test_another_workloads_node_takes_no_request_and_stays_out_of_the_medians():
    found = summary(*ONE_NODE, *arrives("theirs", 26, 27))
    assert {each["name"]: each["node_provisioning_s"] for each in found["new_nodes"]} == {"theirs": None, "n2": 20}
    assert found["node_scaling"]["node_joining_s"] == 5


@pytest.mark.parametrize("theirs", [[], arrives("theirs", 26, 27)])
def test_a_request_that_was_answered_before_the_load_is_not_taken_for_a_later_nodes(theirs):
    before_the_load = [asked(-3.5, "first", "0->1"), *arrives("early", -2, -1)]
    assert phases(*before_the_load, *ONE_NODE, *theirs)["n2"] == [3.5, 20, 5, 1]


def test_a_node_for_a_spare_pod_has_no_wait_of_the_workloads():
    assert phases(asked(24, "spare"), *arrives("n2", 44, 49)) == {"n2": [None, 20, 5, None]}


def test_a_node_claim_names_its_node():
    def claim(at, name, of=None):
        return line("node_claim", at, uid=name, name=name, node=of)

    claims = [claim(12, "slow"), claim(14, "quick"), claim(30.1, "quick", "n2"), claim(50.1, "slow", "n3")]
    lines = [*waiting("a", 10, 33, "n2"), *waiting("b", 10, 53, "n3"), *arrives("n2", 30, 32), *arrives("n3", 50, 52)]
    assert phases(*claims, *lines) == {"n2": [3.5, 16, 2, 1], "n3": [1.5, 38, 2, 1]}


def test_a_name_that_is_used_again_is_another_node():
    again = [each | {"uid": "second"} for each in arrives("n2", 96, 97)]
    found = summary(*ONE_NODE, *waiting("x", 93, 98, "n2"), asked(94, "x"), *again)["new_nodes"]
    assert [(each["first_pod"], each["node_provisioning_s"]) for each in found] == [("w", 20), ("x", 2)]


@pytest.mark.parametrize(
    ("lines", "codes"),
    [
        ([*ONE_NODE, *gap("node", 40, 45)], {"node_provisioning_s", "node_joining_s", "node_binding_s"}),
        (
            [*without("pod_event", ONE_NODE), asked(24, "w", late=True), *pulled("w", 51, 58)],
            {"node_asking_s", "node_provisioning_s"},
        ),
    ],
)
def test_a_watch_gap_takes_the_phases_that_it_touches(lines, codes):
    gapped = [each | {"resumed": False} if each["type"] == "synced" else each for each in lines]
    assert summary(*gapped)["new_nodes"][0]["reason_codes"] == dict.fromkeys(codes, "watch_gap")


def test_a_node_that_never_turns_ready():
    (new,) = summary(*waiting("a", 10), asked(12, "a"), *arrives("n2", 30))["new_nodes"]
    assert (new["node_provisioning_s"], new["reason_codes"]["node_joining_s"]) == (18, "node_not_ready")


def test_a_pods_pulls_add_up_also_on_an_old_node():
    life = [pod(20, "a"), pod(21, "a", node="n1"), pod(40, "a", ready=True, node="n1")]
    pulls = [*pulled("a", 22, 25, "init"), *pulled("a", None, 26, "cached"), *pulled("a", 27, 37), *pulled("a", 70, 90)]
    assert summary(*life, *pulls)["node_scaling"]["image_pull_s"] == 13
    cached = [*without("pod_event", ONE_NODE), *pulled("w", None, 51)]
    assert summary(*cached)["new_nodes"][0]["image_pull_s"] == 0


def test_surplus_nodes_are_followed_into_the_tail():
    staying = [*waiting("w", 20, 50, "n2"), *arrives("n2", 44, 49), target(20, 2)]
    assert summary(*staying)["reason_codes"]["surplus_nodes_gone_s"] == "scale_down_unfinished"
    sizes = [(100.5, 2, 2), (130, 1, 2), (730, 1, 1)]
    tail = [line("tail", at, wanted=wanted, pods=wanted, nodes=nodes) for at, wanted, nodes in sizes]
    assert summary(*staying, *tail)["node_scaling"]["surplus_nodes_gone_s"] == 600


def test_a_replaced_node_is_no_surplus():
    found = summary(node(30, "n1") | {"gone": True}, *arrives("n2", 40, 41))
    assert found["reason_codes"]["surplus_nodes_gone_s"] == "not_applicable"
