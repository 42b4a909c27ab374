import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._jobs.kinds import KINDS, UNKNOWN
from ansible_collections.scalebench.kube.plugins.module_utils._jobs.rules import rules_of
from ansible_collections.scalebench.kube.plugins.module_utils._jobs.verdict import Waiting, judge
from ansible_collections.scalebench.kube.plugins.module_utils._kube.evidence import suspect
from hypothesis import given
from hypothesis import strategies as st

from tests.support.jobs import LIVES, conditions

PYTORCH = KINDS["kubeflow.org", "PyTorchJob"]


def outcome(status, kind=UNKNOWN, success=None, failure=None, **metadata):
    waiting = Waiting(rules_of(success, "success"), rules_of(failure, "failure"))
    return judge({"metadata": metadata, "status": status}, kind, waiting).outcome


def test_every_custom_kind_has_a_life_in_the_tests():
    assert {(version.split("/")[0], kind) for version, kind in LIVES} == KINDS.keys() - {("batch", "Job")}


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ({"condition": "Up"}, True),
        ("Up", True),
        ({"condition": "Down"}, False),
        ({"condition": "Down", "status": False}, True),
        ({"field": "status.count", "value": 0}, True),
        ({"field": "status.count", "values": "1, 0"}, True),
        ({"condition": "Down", "status": "false"}, True),
        ({"condition": "Absent", "status": "False"}, False),
        ({"condition": "Up", "reason": "Other"}, False),
        ({"condition": "Up", "reason": "Because", "field": "", "values": []}, True),
        ({"field": "status.count", "values": ["0"]}, True),
        ({"field": "{.status.done}", "values": ["True"]}, True),
        ({"field": "status.done", "values": [1]}, False),
        ({"field": "status.steps[1].state", "values": ["x", " b"]}, True),
        ({"field": "status.steps[2].state", "values": ["None", "null"]}, False),
        ({"field": 'metadata.labels["a.io/b"]', "values": [True]}, True),
    ],
)
def test_rules(rule, holds):
    status = conditions("Up", Down="False") | {"count": 0, "done": True, "steps": [{"state": "a"}, {"state": "b"}]}
    assert outcome(status, success=[rule], labels={"a.io/b": "true"}) == ("succeeded" if holds else "unfinished")


@pytest.mark.parametrize(
    "rule",
    [
        {},
        "status.phase=Done",
        "Complete,Failed",
        {"conditon": "A"},
        {"condition": ["A", "B"]},
        {"field": "status.phase"},
        {"condition": "A", "values": ["True"]},
        {"condition": "A", "status": "Maybe"},
        {"field": "status.conditions[?(@.type=='A')]", "values": ["x"]},
    ],
)
def test_a_faulty_rule_is_named(rule):
    with pytest.raises(InputError, match="Rule 2 of failure"):
        rules_of([{"condition": "A"}, rule], "failure")


@pytest.mark.parametrize(
    ("true", "success", "expected"),
    [
        (["Created"], "Running", "unfinished"),
        (["Created", "Running"], "Running", "succeeded"),
        (["Created", "Failed"], "Running", "failed"),
        (["Created", "Failed"], "Created", "failed"),
        (["Created", "Failed"], "Failed", "succeeded"),
        (["Created", "Succeeded"], "Failed", "failed"),
    ],
)
def test_own_rules_on_a_known_kind(true, success, expected):
    assert outcome(conditions(*true), PYTORCH, success=[{"condition": success}]) == expected


def test_failure_wins():
    assert outcome(conditions("Succeeded", "Slow"), PYTORCH, failure=[{"condition": "Slow"}]) == "failed"


def test_generations():
    old = {"conditions": [{"type": "Succeeded", "status": "True", "observedGeneration": 1}]}
    assert outcome(old, PYTORCH, generation=2) == "unfinished"
    assert outcome(old, PYTORCH, generation=2, deletionTimestamp="now") == "succeeded"
    assert outcome(conditions("Succeeded") | {"observedGeneration": 0}, PYTORCH, generation=2) == "succeeded"


WORDS = st.sampled_from(["conditions", "type", "status", "True", "reason", "state", "phase", "observedGeneration"])
JUNK = st.recursive(
    st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8
)


@given(JUNK)
def test_a_status_of_another_shape_is_no_ending(status):
    assert {outcome(status, kind, generation=1) for kind in KINDS.values()} == {"unfinished"}


def test_the_container_at_fault():
    def ended(name, code, key="state"):
        return {"name": name, key: {"terminated": {"exitCode": code}}}

    def name(init, main):
        return suspect({"status": {"initContainerStatuses": init, "containerStatuses": main}}).get("name")

    waiting = {"name": "main", "state": {"waiting": {}}}
    assert name([ended("sidecar", 143)], [ended("logger", 0), ended("main", 1)]) == "main"
    assert name([ended("sidecar", 143), ended("prepare", 1, "lastState")], [waiting]) == "prepare"
    assert name([], [waiting]) is None


RAY_1_0 = {"jobDeploymentStatus": "Running", "endTime": "2023-11-01T10:00:00Z"}


@pytest.mark.parametrize(
    ("group", "kind", "field", "others", "words"),
    [
        ("kubeflow.org", "StudyJob", "conditon", {}, ("Running", "Completed", "Failed")),
        ("kubeflow.org", "TFJob", "state", {}, ("Running", "Succeeded", "Failed")),
        ("kubeflow.org", "PyTorchJob", "state", {}, ("Running", "Succeeded", "Failed")),
        ("kubeflow.org", "MPIJob", "launcherStatus", {}, ("Active", "Succeeded", "Failed")),
        ("ray.io", "RayJob", "jobStatus", RAY_1_0, ("RUNNING", "SUCCEEDED", "FAILED")),
    ],
)
def test_the_statuses_of_older_operators(group, kind, field, others, words):
    found = [outcome(others | {field: word}, KINDS[group, kind]) for word in words]
    assert found == ["unfinished", "succeeded", "failed"]


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"appId": "pi-1"}, "failed"),
        ({"appId": "pi-1", "submissionRetries": 1}, "unfinished"),
        ({"submissionAttempts": 1}, "unfinished"),
    ],
)
def test_a_failed_submission_is_the_end_only_for_an_old_spark_operator_that_does_not_retry(others, expected):
    status = others | {"applicationState": {"state": "SUBMISSION_FAILED"}}
    assert outcome(status, KINDS["sparkoperator.k8s.io", "SparkApplication"]) == expected
