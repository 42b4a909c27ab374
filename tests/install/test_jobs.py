"""The main job after each way of installing, on one local cluster that the first job starts."""

import json
import os
import sys

import pytest

from tests.cluster.driver import succeed
from tests.install.conftest import WAYS

pytestmark = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="The local cluster needs root.")

SETTINGS = {
    "hpa_bench_cluster_name": "install",
    "hpa_bench_keep_cluster": True,
    "hpa_bench_local_sync_period": 1,
    "hpa_bench_local_metrics_resolution": 1,
    "hpa_bench_target_cpu": 1000,
    "hpa_bench_stages": [{"duration": 2, "rate": 5}],
    "hpa_bench_run_id": "run",
}
KUBERNETES_ONLY = """
- hosts: localhost
  gather_facts: false
  module_defaults:
    group/scalebench.kube.k8s: {kubeconfig: "{{ cluster.kubeconfig }}"}
  tasks:
    - scalebench.kube.manifest:
        definition: {apiVersion: v1, kind: Namespace, metadata: {name: only}}
    - scalebench.kube.job:
        namespace: only
        definition:
          apiVersion: batch/v1
          kind: Job
          metadata: {name: hello}
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{name: main, image: "{{ cluster.workload_image }}", command: [python3, -V]}]
    - scalebench.kube.job_wait: {namespace: only, name: hello, api_version: batch/v1, kind: Job}
    - scalebench.kube.evict: {namespace: only, label_selectors: [job-name=hello]}
    - scalebench.kube.drain: {node_selectors: [kubernetes.io/os=linux], namespace: only}
      async: 60 # So that it goes Ansible's usual way, as a packed module.
      poll: 1
    - scalebench.kube.drain: {node_selectors: [kubernetes.io/os=linux], state: uncordon}
    - scalebench.kube.gpu_driver: {state: absent}
    - scalebench.kube.gpu_wait: {timeout: 1}
      register: gpus
      failed_when: "'nvidia.com/gpu' not in gpus.msg"
    - scalebench.kube.hpa_plan:
      register: plan
      failed_when: "'locust, plotly, scipy' not in plan.msg"
    - scalebench.kube.gke_cluster_info: {project: proj}
      register: google
      failed_when: "'Failed to import the required Python library (google' not in google.msg"
"""


@pytest.fixture(scope="module")
def bench(install, tmp_path_factory):
    def play(site, name, cwd):
        return site.run("ansible-playbook", f"scalebench.kube.{name}", "-e", json.dumps(SETTINGS), cwd=cwd)

    site = install(*WAYS[0])
    yield play
    play(site, "teardown", tmp_path_factory.mktemp("teardown"))


@pytest.mark.parametrize(("way", "core"), WAYS)
def test_the_main_job(install, bench, tmp_path, way, core):
    output = bench(install(way, core), "hpa_bench", tmp_path)
    summary = json.loads((tmp_path / "results/run/summary.json").read_text())
    assert (summary["valid"], summary["requests"]["ok"]) == (True, 10)
    assert "Plotly" in (tmp_path / "results/run/report.html").read_text()
    assert "DEPRECATION" not in output


@pytest.mark.usefixtures("bench")
def test_the_kubernetes_modules_need_no_other_library(install, tmp_path):
    site = install("kubernetes-only", "newest")
    assert not {"locust", "plotly", "scipy", "google-auth"} & set(site.run("pip", "list").split())
    cluster = succeed(name="install", hpa_sync_period=1, metrics_resolution=1)
    (tmp_path / "play.yml").write_text(KUBERNETES_ONLY)
    site.run("ansible-playbook", "play.yml", "-e", json.dumps({"cluster": cluster}), cwd=tmp_path)
