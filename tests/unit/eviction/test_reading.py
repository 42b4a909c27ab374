import json
import math

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.answers import Kind, interpret
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.budgets import selects
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.options import DrainSettings, joined
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.pods import DO_NOT_DISRUPT, Pod
from ansible_collections.scalebench.kube.plugins.module_utils._eviction.targets import PodName
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import ApiError


def status(message="", **details):
    return json.dumps({"kind": "Status", "message": message, "details": details})


@pytest.mark.parametrize(
    ("code", "body", "header", "kind", "pause"),
    [
        (429, status(causes=[{"reason": "DisruptionBudget"}]), "10", Kind.BUDGET, 0),
        (429, "Too many requests, please try again later.", "4", Kind.THROTTLED, 4),
        (429, "<html>Slow down</html>", "", Kind.THROTTLED, 1),
        (429, status('admission webhook "vm" denied the request: migrating'), "", Kind.HELD, 0),
        (404, "404 page not found", "", Kind.RETRY, 0),
        (409, status("Operation cannot be fulfilled on poddisruptionbudgets"), "", Kind.CONFLICT, 0),
        (403, status("DisruptedPods map too big", kind="poddisruptionbudget"), "", Kind.BUDGET, 0),
        (
            403,
            status('admission webhook "p" denied the request: you cannot evict this resource now'),
            "",
            Kind.DENIED,
            0,
        ),
        (500, status("failed calling webhook"), "", Kind.RETRY, 0),
        (504, status("Timeout"), "10", Kind.UNKNOWN, 10),
    ],
)
def test_answers_that_a_quiet_server_seldom_gives(code, body, header, kind, pause):
    answer = interpret(ApiError.from_response("POST", code, body.encode(), header))
    assert (answer.kind, answer.retry_after) == (kind, pause)


@pytest.mark.parametrize(
    ("operator", "values", "matches"),
    [("In", ["x"], "x"), ("NotIn", ["x"], "y-"), ("Exists", None, "xy"), ("DoesNotExist", None, "-")],
)
def test_selectors(operator, values, matches):
    selector = {"matchExpressions": [{"key": "k", "operator": operator, "values": values}]}
    assert "".join(each for each in "xy-" if selects(selector, {} if each == "-" else {"k": each})) == matches
    assert (selects({}, {}), selects(None, {})) == (True, False)


@pytest.mark.parametrize(("value", "until"), [("true", math.inf), ("1h30m", 5460), ("false", 0), ("0s", 0), ("5", 0)])
def test_do_not_disrupt_is_true_or_a_duration_since_the_start(value, until):
    metadata = {"namespace": "n", "name": "p", "uid": "u", "annotations": {DO_NOT_DISRUPT: value}}
    pod = Pod.of({"metadata": metadata, "spec": {}, "status": {"startTime": "1970-01-01T00:01:00Z"}})
    assert pod.protected_until == until


@pytest.mark.parametrize("given", ["web", " shop/web\r\n", {"name": "web", "uid": ""}, {"metadata": {"name": "web"}}])
def test_ways_to_name_a_pod(given):
    assert PodName.of(given, "shop") == PodName("shop", "web")


@pytest.mark.parametrize(
    "given", ["", "a/b/c", "Web", "web-*", "a b", None, True, ["a"], {"kind": "Job", "metadata": {"name": "a"}}]
)
def test_what_names_no_pod_is_not_taken_for_one_that_is_gone(given):
    with pytest.raises(InputError):
        PodName.of(given)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("timeout", 0),
        ("timeout", math.nan),
        ("delete_after", 600),
        ("backoff_initial", 11),
        ("concurrency", 0),
        ("node_concurrency", 0),
        ("skip_wait_for_delete_timeout", -1),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError, match=name):
        DrainSettings(**{name: value})


def test_a_blank_selector_does_not_widen_the_others():
    with pytest.raises(InputError, match="empty entry"):
        joined("label_selectors", ["app=web", ""])


def test_a_lone_blank_selector_can_be_refused():
    assert joined("pod_selectors", [""]) == ""
    with pytest.raises(InputError, match="empty entry"):
        joined("label_selectors", [""], blank_is_unset=False)
