"""The optional watches of a run, on the real API server. The test writes the events and the NodeClaims."""

import time

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.provisioning import NODE_CLAIMS, Provisioning
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import EVENTS

from tests.support.karpenter import node_claims
from tests.support.kubelet import MERGE

OURS = [{"type": "pod", "uid": "ours", "started": False}]


def tell(api, namespace, uid, reason, message="", **about):
    pod = {"kind": "Pod", "namespace": namespace, "name": uid, "uid": uid, **about}
    event = {"metadata": {"generateName": "e-"}, "involvedObject": pod, "reason": reason, "message": message}
    api("POST", EVENTS.path(namespace), body=event)


def collect(provisioning, done):
    lines, end = [], time.monotonic() + 30
    while not done(lines):
        assert time.monotonic() < end, lines
        lines += provisioning.rest()
        time.sleep(0.02)
    return lines


def connect(provisioning):
    """Until each watch has listed, or has given up."""
    provisioning.after(OURS)
    return collect(provisioning, lambda lines: not provisioning._watch.gaps)


def test_only_the_events_that_tell_something_are_recorded_and_karpenter_may_be_absent(api, client, namespace):
    tell(api, namespace, "ours", "TriggeredScaleUp", "of an earlier run")
    with Provisioning(client, namespace) as provisioning:
        assert connect(provisioning) == []
        began = client.task.clock.now()
        for reason in ("FailedScheduling", "FailedScaleUp") * 2:
            tell(api, namespace, "ours", reason, "again and again")
        for reason in ("FailedScheduling", "Pulled", "TriggeredScaleUp"):
            tell(api, namespace, "spare", reason)
        tell(api, namespace, "ours", "Scheduled")
        tell(api, namespace, "ours", "Pulled", fieldPath="spec.containers{web}")
        lines = collect(provisioning, lambda lines: lines and "container" in lines[-1])
    assert [(each["uid"], each["reason"]) for each in lines] == [
        ("ours", "FailedScheduling"),
        ("ours", "FailedScaleUp"),
        ("spare", "TriggeredScaleUp"),
        ("ours", "Pulled"),
    ]
    assert all(each["at"] >= began and "late" not in each for each in lines)


def test_a_node_claim_is_recorded_as_it_appears_and_as_it_gets_its_node(api, client, namespace):
    def create(name, **more):
        claim = {"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim", "metadata": {"name": name}, **more}
        api("POST", NODE_CLAIMS.path(), body=claim)

    with node_claims(client):
        create("old", status={"nodeName": "n1"})
        create("under-way")
        with Provisioning(client, namespace) as provisioning:
            lines = connect(provisioning)
            create("new")
            for status in ({"providerID": "i-1"}, {"nodeName": "n2"}):
                api("PATCH", NODE_CLAIMS.path(name="new"), body={"status": status}, content_type=MERGE)
            lines += collect(provisioning, lambda lines: lines and lines[-1]["node"])
    found = [(each["name"], each["node"], "late" in each) for each in lines]
    assert found == [("under-way", None, True), ("new", None, False), ("new", "n2", False)]
