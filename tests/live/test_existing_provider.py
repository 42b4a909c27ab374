"""The playbook with the provider `existing`, which here is a local cluster behind a relay."""

import json
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.playbook import ROOT, start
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
    assert "The run is invalid. The watches were connected for" in output
    assert "replicas ? wanted" in output
    summary = json.loads((tmp_path / "results/own/summary.json").read_text())
    assert (summary["valid"], summary["requests"]["ok"]) == (False, 60)
    assert {gap["source"] for gap in summary["gaps"]} == {"target", "hpa", "pod", "node"}
    assert "shop" not in namespaces(cluster)
    everything = output + "".join(path.read_text() for path in (tmp_path / "results/own").iterdir())
    assert "statefulset/web" in everything
    for secret in ("hunter2", "aHVudGVyMg", content["users"][0]["user"]["client-key-data"][100:140]):
        assert secret not in everything
