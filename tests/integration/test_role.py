"""The role hpa_bench from start to end, on the bare control plane."""

import json
import re
import secrets

import pytest
import yaml

from tests.support.playbook import FAILING_BECOME, ROOT, run, run_tasks
from tests.support.played import played, workload

WITHOUT_LIBRARIES = "import sys\nsys.modules |= dict.fromkeys(('locust', 'gevent', 'plotly', 'scipy', 'numpy'))\n"


@pytest.fixture
def name():
    return f"r-{secrets.token_hex(4)}"


@pytest.fixture
def server(client, name):
    with played(client, name) as server:
        yield server


@pytest.fixture
def settings(plane, name):
    return {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": str(plane.kubeconfig),
        "hpa_bench_namespace": name,
        "hpa_bench_run_id": name,
        "hpa_bench_stages": [{"duration": 2, "rate": 5}],
    }


def last_task(output):
    return output.rpartition("\nTASK [")[2].partition("PLAY RECAP")[0]


def test_text_arrives_as_typed_and_a_failure_ends_with_its_message(server, settings, name, tmp_path):
    (tmp_path / "inventory").write_text(f"localhost\n{FAILING_BECOME}")
    objects = workload()
    objects[0]["data"] = {"threads": "{{ threads }}"}
    (tmp_path / "app.yml.j2").write_text(yaml.safe_dump_all(objects))
    variables = settings | {
        "hpa_bench_manifests": "app.yml.j2",
        "hpa_bench_url": f"{server.url}/app;token=hunter2?keyword=socks",
        "hpa_bench_headers": "X-Tenant: 0123\nAuthorization: hunter2",
        "hpa_bench_metadata": "version: 1.10",
        "hpa_bench_request_timeout": "30s",
        "hpa_bench_ready_timeout": "2m",
        "hpa_bench_thresholds": "- {figure: pod_seconds, max: 0.1}",
        "threads": 4,
    }
    code, output = run(ROOT / "hpa_bench.yml", "-i", "inventory", variables=variables, cwd=tmp_path)

    assert code == 2, output
    assert {(path, headers["X-Tenant"]) for path, _, headers in server.seen} == {
        ("/app;token=hunter2?keyword=socks", "0123")
    }
    record = (tmp_path / "results" / name / "record.ndjson").read_text()
    header = json.loads(record.partition("\n")[0])
    assert (header["metadata"]["version"], header["identity"]["settings"]["threads"]) == ("1.10", 4)
    assert "hunter2" not in output + "".join(path.read_text() for path in (tmp_path / "results" / name).iterdir())
    assert json.loads(record.splitlines()[1])["pod_template"]["terminationGracePeriodSeconds"] == 1
    assert re.search("pod_seconds is|was too busy", last_task(output)), output
    assert len(last_task(output).splitlines()) < 25, output
    assert output.count("skipping: ") <= 3, output


def test_the_plays_module_defaults_reach_the_modules_and_it_gets_the_clusters_facts(plane, settings, tmp_path):
    del settings["hpa_bench_kubeconfig"]
    play = """
module_defaults:
  group/scalebench.kube.k8s: {impersonate_user: nobody-at-all}
tasks:
  - block: [ansible.builtin.import_role: {name: scalebench.kube.hpa_bench}]
    always: [ansible.builtin.debug: {msg: "FACTS {{ cluster_metadata.container_cluster_cloud }} {{ cluster_created }}"}]
"""
    code, output = run_tasks(play, variables=settings, cwd=tmp_path, env={"KUBECONFIG": str(plane.kubeconfig)})
    assert (code, "nobody-at-all" in output.partition("the verdict")[2]) == (2, True), output
    assert "FACTS existing False" in output


def test_a_teardown_needs_neither_scipy_nor_plotly_nor_locust(settings, name, api, tmp_path):
    marks = {"labels": {"scalebench.io/run": name}, "annotations": {"scalebench.io/run": name}}
    api("POST", "/api/v1/namespaces", body={"metadata": {"name": name, **marks}})
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LIBRARIES)
    variables = settings | {"hpa_bench_thresholds": [{"figure": "pod_seconds", "max": 1}]}
    options = {"variables": variables, "cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path)}}

    code, output = run(ROOT / "hpa_bench.yml", **options)
    assert (code, "locust, plotly, scipy" in output) == (2, True), output
    code, output = run(ROOT / "teardown.yml", **options)
    assert code == 0, output
    assert name not in {each["metadata"]["name"] for each in api("GET", "/api/v1/namespaces")["items"]}
