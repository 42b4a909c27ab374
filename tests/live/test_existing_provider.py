"""The playbook with the provider `existing`, which here is a local cluster behind a relay."""

import json
import os
import signal
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import hpa_report

from tests.support.modules import call
from tests.support.playbook import ROOT, run, start
from tests.support.relay import Relay

OWN_APP = """
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: web
          image: {{ my_image }}
          command: [python3, -m, http.server, "8000", --directory, /]
          resources: {requests: {cpu: 500m}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, selector: {app: web}, ports: [{port: 8000}]}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: hunter2}
"""


def namespaces(cluster):
    listing = Client.from_params({"kubeconfig": cluster["kubeconfig"]}, Task()).once("GET", "/api/v1/namespaces")
    return {each["metadata"]["name"] for each in listing["items"]}


def read_until(play, text):
    output = ""
    for line in play.stdout:
        output += line
        if text in line:
            return output
    pytest.fail(output)


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for each in tasks for child in each.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def test_own_manifests_and_an_outage_that_makes_the_run_invalid(cluster, tmp_path):
    server = urlsplit(cluster["server"])
    relay = Relay(server.hostname, server.port)
    content = yaml.safe_load(Path(cluster["kubeconfig"]).read_text())
    content["clusters"][0]["cluster"] |= {"server": f"https://127.0.0.1:{relay.port}", "tls-server-name": "kubernetes"}
    (tmp_path / "app.yml.j2").write_text(OWN_APP)
    settings = {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": content,
        "hpa_bench_manifests": ["app.yml.j2"],
        "hpa_bench_path": "/?q=1",
        "hpa_bench_headers": {"Authorization": "hunter2"},
        "hpa_bench_stages": [{"duration": "12s", "rate": 5}],
        "hpa_bench_run_id": "own",
        "my_image": cluster["workload_image"],
    }
    (tmp_path / "settings.yml").write_text(yaml.safe_dump(settings))
    with start(ROOT / "hpa_bench.yml", "-vvvv", "--diff", "-e", "@settings.yml", cwd=tmp_path) as play:
        output = read_until(play, "Sending load")
        time.sleep(2)
        relay.refusing = True
        relay.drop()
        time.sleep(4)
        relay.refusing = False
        output += play.stdout.read()
    relay.close()

    assert play.returncode == 2, output
    assert "The run is invalid. The cluster was in sight for" in output
    assert "replicas ? wanted" in output
    summary = json.loads((tmp_path / "results/own/summary.json").read_text())
    assert (summary["valid"], summary["requests"]["ok"]) == (False, 60)
    assert {gap["source"] for gap in summary["gaps"]} == {"target", "hpa", "pod", "node"}
    assert "shop" not in namespaces(cluster)
    everything = output + "".join(path.read_text() for path in (tmp_path / "results/own").iterdir())
    assert "statefulset/web" in everything
    for secret in ("hunter2", "aHVudGVyMg", content["users"][0]["user"]["client-key-data"][100:140]):
        assert secret not in everything


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_a_cancelled_run_stops_its_load_keeps_its_record_and_is_torn_down(cluster, tmp_path, how):
    variables = {
        "hpa_bench_provider": "existing",
        "hpa_bench_image": cluster["workload_image"],
        "hpa_bench_cpu_limit": "none",
        "hpa_bench_node_selectors": {"kubernetes.io/os": "linux"},
        "hpa_bench_stages": [{"duration": 600, "rate": 2}],
        "hpa_bench_run_id": "cancelled",
    }
    options = {"cwd": tmp_path, "variables": variables, "env": {"K8S_AUTH_KUBECONFIG": cluster["kubeconfig"]}}
    with start(ROOT / "hpa_bench.yml", **options) as play:
        read_until(play, "stage 1/1")
        started = descendants(play.pid)
        os.kill(play.pid, how)
        patience = Task().deadline(30)
        while any(map(is_running, started)) and not patience.passed:
            time.sleep(0.1)
    assert len(started) >= 2
    assert not any(map(is_running, started))

    summary = call(hpa_report.MODULE, run_dir=str(tmp_path / "results/cancelled"))["summary"]
    assert not summary["valid"]
    assert summary["requests"]["ok"] >= 8
    assert "fib" in namespaces(cluster)
    code, output = run(ROOT / "teardown.yml", **options)
    assert code == 0, output
    assert "fib" not in namespaces(cluster)
