"""Runs against Google itself, and costs money. Only with SCALEBENCH_TEST_KEY, a service account's key file."""

import json
import os
import secrets
from pathlib import Path

import pytest

from tests.support.google.server import APIS
from tests.support.playbook import ROOT, run, run_tasks

KEY = os.environ.get("SCALEBENCH_TEST_KEY")
HOURS = 3600

pytestmark = pytest.mark.skipif(not KEY, reason="It needs a real project: see docs/gke-benchmark.md.")


@pytest.fixture
def options(tmp_path):
    """Whatever a test leaves is deleted, and fails it."""
    env = {f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api.upper()}": "" for api in APIS}
    env |= {"GCP_SERVICE_ACCOUNT_FILE": str(Path(KEY).absolute()), "HOME": str(tmp_path)}
    variables = {
        "hpa_bench_provider": "gke",
        "hpa_bench_location": os.environ.get("SCALEBENCH_TEST_ZONE") or "us-central1-a",
        "hpa_bench_run_id": f"test-{secrets.token_hex(4)}",
    }
    options = {"cwd": tmp_path, "env": env, "variables": variables, "timeout": 2 * HOURS}
    yield options
    code, output = run(ROOT / "teardown.yml", **options)
    assert (code, "changed=0" in output) == (0, True), output


@pytest.mark.parametrize("provider", ["gke", "autopilot"])
def test_a_small_benchmark(options, tmp_path, provider):
    variables = options["variables"]
    variables |= {"hpa_bench_provider": provider, "hpa_bench_size": "small", "hpa_bench_build_image": True}
    if provider == "gke":
        variables |= {"hpa_bench_min_nodes": 1, "hpa_bench_max_nodes": 2}
    code, output = run(ROOT / "hpa_bench.yml", **options)
    assert code == 0, output
    summary = json.loads((tmp_path / "results" / variables["hpa_bench_run_id"] / "summary.json").read_text())
    assert summary["requests"]["ok"] > 0


TWICE = """
module_defaults:
  group/scalebench.kube.gcp: {location: "{{ hpa_bench_location }}"}
vars:
  cluster_name: scalebench-{{ hpa_bench_run_id }}
tasks:
  - scalebench.kube.gke_cluster:
      name: "{{ cluster_name }}"
      labels: {scalebench-run: "{{ hpa_bench_run_id }}", scalebench-cluster: "{{ cluster_name }}"}
      num_nodes: 1
      release_channel: regular
      node_labels: {a: b}
    loop: [1, 2]
    register: cluster
  - scalebench.kube.gke_node_pool:
      name: more
      cluster: "{{ cluster_name }}"
      spot: true
      num_nodes: "{{ item.0 }}"
      node_labels: {a: "{{ item.1 }}"}
    loop: [[1, b], [1, b], [0, c], [0, c]]
    register: pool
  - scalebench.kube.gke_cluster: {name: "{{ cluster_name }}", state: absent}
    loop: [1, 2]
    register: gone
  - ansible.builtin.assert:
      that: (cluster.results + pool.results + gone.results) | map(attribute='changed') == [true, false] * 4
"""


def test_what_google_adds_is_no_change(options):
    code, output = run_tasks(TWICE, **options)
    assert code == 0, output
