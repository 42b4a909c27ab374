"""Settings as a survey or `-e name=value` gives them: as text, and with units."""

import json
from dataclasses import asdict

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import Plan, make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.settings import DECLARED
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import Play, plan


def typed(name, text):
    return DECLARED[name].given(text, f"hpa_bench_{name}")


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("repeats", " \n", None),
        ("profile", " step ", "step"),
        ("manifests", "a.yml, b.yml\r\nmy c.yml\r\n", ["a.yml", "b.yml", "my c.yml"]),
        ("manifests", '["a,b.yml"]', ["a,b.yml"]),
        ("manifests", "- a.yml\n- b.yml", ["a.yml", "b.yml"]),
        ("stages", "\ufeff- {duration: 060, rate: 2}\r\n", [{"duration": "060", "rate": 2}]),
        ("thresholds", '{"figure": "jitter", "max": 1}', [{"figure": "jitter", "max": 1}]),
        ("sweep", "  target_cpu: [50, 70]\n  fib_n: [1]", {"target_cpu": [50, 70], "fib_n": [1]}),
        ("sweep", "# none today", None),
        ("metadata", "team=shop, tier=1 note='a b'", {"team": "shop", "tier": "1", "note": "a b"}),
        ("stages", "duration=10 rate=5", [{"duration": "10", "rate": "5"}]),
        (
            "headers",
            "X-Tenant: 0123\nX-Land: NO\nX-Time: 12:30",
            {"X-Tenant": "0123", "X-Land": "NO", "X-Time": "12:30"},
        ),
        (
            "headers",
            '{"X-Debug": true, "X-Version": 1.10, "X-Id": 7}',
            {"X-Debug": "true", "X-Version": "1.10", "X-Id": "7"},
        ),
        ("metadata", "version: 1.10\nbuild: 42\ncommit: 0x1f", {"version": "1.10", "build": 42, "commit": "0x1f"}),
        ("node_selectors", "spot: yes\ngeneration: 010", {"spot": "yes", "generation": "010"}),
        ("sweep", "version: [1.10, 1.2]\ncache: [yes, no]", {"version": ["1.10", 1.2], "cache": [True, False]}),
        ("load_hosts", "[no, 010]", ["no", "010"]),
        ("request_timeout", "30s", 30),
        ("request_timeout", "1500 ms", 1.5),
        ("ready_timeout", "10m", 600),
        ("settle_timeout", "1h 30m", 5400),
        ("readiness_delay", "1m", 60),
        ("local_sync_period", "5s", 5),
        ("target_cpu", "70%", 70),
        ("objective_latency_ms", "1.5s", 1500),
        ("objective_percentile", "99.9%", 99.9),
        ("objective_error_rate", "0.5 %", 0.005),
        ("behavior", "scaleDown: {stabilizationWindowSeconds: 5m}", {"scaleDown": {"stabilizationWindowSeconds": 300}}),
    ],
)
def test_typed_text_gets_the_options_type(name, text, value):
    assert typed(name, text) == value


@pytest.mark.parametrize(
    "text", ["hunter2", "[hunter2]", "a=1\nb=hunter2", "a: 'hunter2", "a: hunter2\n---\nb: 2", "a: 1\na: hunter2"]
)
def test_text_that_is_no_dictionary_is_refused_and_not_quoted(text):
    with pytest.raises(InputError, match="hpa_bench_headers") as caught:
        typed("headers", text)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("request_timeout", "30x", "a duration such as 90s"),
        ("request_timeout", "70%", "a duration such as 90s"),
        ("target_cpu", "0.7", "whole number"),
        ("target_cpu", "70s", "a percentage"),
        ("readiness_delay", "1500ms", "whole number"),
        ("objective_error_rate", "5", "for 1% write"),
        ("keep_alive", "maybe", "true or false"),
        ("provider", "kind", "one of local, existing"),
        ("behavior", "scaleUp: {policies: [{type: Pods, value: 4}]}", "has no periodSeconds"),
        ("google_credentials", "acess_token: hunter2", "Did you mean access_token"),
    ],
)
def test_a_value_that_does_not_fit_is_named(name, text, message):
    with pytest.raises(InputError, match=f"hpa_bench_{name}.*{message}") as caught:
        typed(name, text)
    assert "hunter2" not in str(caught.value)


def test_swept_values_take_units_too():
    runs = plan(sweep="target_cpu: [50%, 70]\nrequest_timeout: 500ms, 2s")["runs"]
    assert [(run["target_cpu"], run["request_timeout"]) for run in runs] == [(50, 0.5), (50, 2), (70, 0.5), (70, 2)]


@pytest.mark.parametrize(
    "settings",
    [
        {"provider": "existing", "kubeconfig": {"users": []}, "headers": "X-Tenant: 0123", "sweep": {"fib_n": [1, 2]}},
        {"provider": "gke", "location": "us-central1", "google_credentials": "access_token: t", "build_image": True},
        {"local_nodes": 2, "stages": [{"duration": 5, "rate": 1, "drain": True}], "repeats": 2},
    ],
)
def test_the_plan_that_later_steps_get_is_the_one_that_was_checked(settings):
    checked = make_plan(Play(**settings))
    assert Plan.from_data(json.loads(json.dumps(asdict(checked)))) == checked
