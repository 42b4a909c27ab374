import re
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.settings import check_names
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import plan


def test_perfkit_is_perfkitbenchmarkers_workload_and_load():
    found = plan(size="perfkit", provider="existing")
    assert [stage["duration"] for stage in found["stages"]] == [60, 300, 60, 60, 60, 120, 120, 120]
    assert [stage["users"] for stage in found["stages"]] == [1, 20, 40, 60, 90, 120, 150, 1]
    assert {stage["spawn_rate"] for stage in found["stages"]} == {100}
    keys = ("min_replicas", "max_replicas", "target_cpu", "cpu_request", "cpu_limit", "fib_n", "readiness_probe")
    assert [found[key] for key in keys] == [5, 250, 70, "1000m", "2000m", 30, False]
    assert found["behavior"]["scaleDown"]["stabilizationWindowSeconds"] == 60


def test_behaviour_is_replaced_key_by_key():
    behavior = plan(behavior={"scaleDown": {"stabilizationWindowSeconds": 0}})["behavior"]
    assert behavior["scaleDown"]["stabilizationWindowSeconds"] == 0
    assert behavior["scaleDown"]["policies"] == plan()["behavior"]["scaleDown"]["policies"]


def test_the_plan_holds_no_secret():
    found = plan(
        provider="existing",
        kubeconfig={"token": "s3cret"},
        headers={"Authorization": "s3cret"},
        path="/?api_key=s3cret&q=1",
    )
    assert found["path"] == "/?api_key=(hidden)&q=1"
    assert "s3cret" not in str(found)
    assert found["headers"] == ["Authorization"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"kubeconfig": "k"}, "only with hpa_bench_provider=existing"),
        ({"provider": "existing", "local_nodes": 2}, "only with hpa_bench_provider=local"),
        ({"min_replicas": 0}, "Only a KEDA ScaledObject scales to zero"),
        ({"min_replicas": 9}, "(9) must be below hpa_bench_max_replicas (8)"),
        ({"min_replicas": 9000, "max_replicas": 9001}, "do not fit on the local cluster"),
        ({"url": "http://shop..example.com"}, "must be a URL"),
        ({"target_cpu": 0}, "hpa_bench_target_cpu must be from 1"),
        ({"cpu_request": 1}, "is above hpa_bench_cpu_limit"),
        ({"cpu_request": "100Mi"}, "usable amount of cpu"),
        ({"memory_limit": "128m"}, "usable amount of memory"),
        ({"memory_request": "64MB"}, "usable amount of memory"),
        ({"node_selectors": {"a": "b c"}}, "not a valid label"),
        ({"behavior": {"scaleUp": {"policies": []}}}, "must hold a policy"),
        ({"readiness_probe": False, "readiness_delay": 5}, "needs hpa_bench_readiness_probe"),
        ({"manifests": ["app.yml"], "fib_n": 3}, "hpa_bench_fib_n shapes the built-in"),
        ({"manifests": ["gone.yml"]}, "gone.yml, which is not a file"),
        ({"scale_target": "Deployment/x"}, "goes with hpa_bench_manifests"),
        ({"profile": "spkie"}, "Did you mean spike?"),
        ({"profile": "step", "stages": [{"duration": 1, "rate": 1}]}, "both give the load"),
        ({"stages": []}, "must be a list of stages"),
        ({"stages": [{"duration": 1, "rates": 1}]}, "unknown key rates. Did you mean rate?"),
        ({"stages": [{"duration": 1, "rate": 1, "users": 1}]}, "and not both"),
        ({"stages": [{"duration": "soon", "rate": 1}]}, "not 'soon'"),
        ({"stages": [{"duration": "500ms", "rate": 1}]}, "not '500ms'"),
        ({"stages": [{"duration": 1, "rate": "nan"}]}, "rate must be a number"),
        ({"stages": [{"duration": 1, "rate": "1,000"}]}, "rate must be a number"),
        ({"stages": [{"duration": 1, "users": 1.5}]}, "whole number"),
        ({"stages": [{"duration": 1, "rate": 0}]}, "offers no load"),
        ({"stages": [{"duration": "13h", "rate": 1}] * 2}, "limit of 24 hours"),
        ({"locustfile": "locustfile.py", "profile": "quick", "requests": [{}]}, "both say what to send"),
        ({"requests": [{"csv": "gone.csv"}]}, "csv names gone.csv, which is not a file"),
        ({"url": "shop:80"}, "must be a URL"),
        ({"url": "http://me:pw@shop"}, "must not hold credentials"),
        ({"url": "http://shop/a", "path": "/b"}, "has a path of its own"),
        ({"path": "calculate"}, "begin with a slash"),
        ({"headers": {"A": "b\r\nC: d"}}, "one line of text"),
        ({"namespace": "My_Space"}, "lower-case"),
        ({"run_id": "../up"}, "hpa_bench_run_id must be"),
        ({"run_id": "taken"}, "already exists"),
        ({"results_dir": "app.yml/results"}, "cannot be written"),
        ({"request_timeout": 0}, "above 0"),
    ],
)
def test_a_wrong_setting_is_named(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        plan(**given)


@pytest.mark.parametrize("name", ["hpa_bench_max_replica", "hpa_bench_maxreplicas", "hpabench_max_replicas"])
def test_a_mistyped_variable_is_named_with_the_right_one(name):
    with pytest.raises(InputError, match=f"{name} is not .* Did you mean hpa_bench_max_replicas"):
        check_names(["hpa_bench_summary", "hpa_name", name])


@pytest.mark.parametrize(
    "content",
    [
        b"- {duration: 90, rate: 5}\n",
        b"\xef\xbb\xbf---\r\nstages:\r\n  - duration: 1m30s\r\n    rate: '5'\r\n---\r\n",
        '[{"duration": "90s", "rate": 5.0}]'.encode("utf-16"),
        b"- duration: 1.5 min\n  rate: 5\n  users:\n",
        b"- duration: 090\n  rate: 05\n",
    ],
)
def test_a_profile_as_people_save_it(content):
    Path("mine.yml").write_bytes(content)
    assert plan(profile="mine.yml")["stages"] == [{"duration": 90, "rate": 5}]


@pytest.mark.parametrize("duration", ["1:30", "060"])
def test_yamls_odd_numbers_are_not_misread(duration):
    Path("mine.yml").write_text(f"- duration: {duration}\n  rate: 5\n")
    if ":" in duration:
        with pytest.raises(InputError, match="not '1:30'"):
            plan(profile="mine.yml")
    else:
        assert plan(profile="mine.yml")["stages"][0]["duration"] == 60


def on_gke(**given):
    return plan(**{"provider": "gke", "location": "us-central1-a", "owner": "ann"} | given)


def test_googles_defaults_are_perfkitbenchmarkers():
    found = on_gke(google_credentials={"access_token": "s3cret"})
    assert (found["size"], found["profile"]) == ("perfkit", "rampup")
    assert on_gke(manifests=["app.yml"])["profile"] == "rampup"
    assert found["google"]["name"] == f"scalebench-{found['run_id']}"
    assert "s3cret" not in str(found)
    assert on_gke(provider="autopilot", location="us-central1-a, us-central1-b")["google"]["location"] == "us-central1"


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        ({}, (3, 3, 50)),
        ({"max_nodes": 2, "min_nodes": 0}, (0, 1, 2)),
        ({"min_nodes": 60, "max_nodes": 70}, (60, 60, 70)),
        ({"gke_options": {"num_nodes": "1", "max_nodes": ""}}, (1, 1, 50)),
        ({"max_nodes": 2}, (None, 2, None)),
        ({"gke_options": {"enable_autoscaling": "no"}}, (None, 3, None)),
        ({"gke_options": {"total_max_nodes": 9}}, (None, 1, None)),
    ],
)
def test_a_default_size_gives_way(given, sizes):
    options = on_gke(**given)["google"]["options"]
    assert tuple(options.get(key) for key in ("min_nodes", "num_nodes", "max_nodes")) == sizes


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"provider": "local"}, "hpa_bench_location is used only with hpa_bench_provider=gke or autopilot"),
        ({"kubeconfig": "k"}, "only with hpa_bench_provider=existing"),
        ({"location": None}, "needs hpa_bench_location"),
        ({"location": "Iowa"}, "is not a zone"),
        ({"project": "My Project"}, "a project's id"),
        ({"cluster_name": "Big_One"}, "hpa_bench_cluster_name must be"),
        ({"provider": "autopilot", "max_nodes": 5}, "hpa_bench_max_nodes is used only with hpa_bench_provider=gke,"),
        ({"min_nodes": -1}, "hpa_bench_min_nodes must be at least 0"),
        ({"max_nodes": 5, "gke_options": {"max_nodes": 6}}, "Set only one"),
        ({"gke_options": {"zone": "us-east1-b"}}, "Set hpa_bench_location"),
        ({"gke_options": {"access_token": "s3cret"}}, "Put it into hpa_bench_google_credentials"),
        ({"gke_options": {"labels": {"scalebench-run": "x"}}}, "a teardown goes by such labels"),
        ({"gke_options": {"node_pools": [{"name": "load"}]}}, "kept for the nodes that send"),
        ({"build_image": True, "image": "python"}, "Ask for only one"),
        ({"build_image": True, "manifests": ["app.yml"]}, "name its folder in hpa_bench_build_context"),
        ({"build_context": "results"}, "holds no Dockerfile"),
    ],
)
def test_a_wrong_setting_for_google_is_named(given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        on_gke(**given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"gke_options": {"relase_channel": "rapid"}}, "hpa_bench_gke_options: relase_channel"),
        ({"min_nodes": 5, "max_nodes": 2}, "is above max_nodes"),
        ({"provider": "autopilot", "gke_options": {"spot": True}}, "cannot take spot"),
    ],
)
def test_the_clusters_options_are_checked_by_its_module(given, message):
    with pytest.raises(InputError, match=message):
        on_gke(**given)
