"""The modules chained: a sweep on one cluster, a job before each load, a drain under it, and a threshold after."""

import json
from xml.etree import ElementTree

from tests.support.playbook import ROOT, run

JOB = """
apiVersion: batch/v1
kind: Job
metadata: {generateName: warm-}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: warm
          image: {{ hpa_bench_image }}
          command: [python3, -c]
          args:
            - |
              import os, urllib.request
              urllib.request.urlopen(f"http://{os.environ['FIB_SERVICE_HOST']}:5000/calculate", timeout=20)
"""


def test_a_sweep_with_a_job_a_drain_and_a_threshold(cluster, api, tmp_path):
    (tmp_path / "warm.yml.j2").write_text(JOB)
    variables = {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": cluster["kubeconfig"],
        "hpa_bench_image": cluster["workload_image"],
        "hpa_bench_fib_n": 10,
        "hpa_bench_min_replicas": 2,
        "hpa_bench_target_cpu": 1000,
        "hpa_bench_job": "warm.yml.j2",
        "hpa_bench_stages": [{"duration": 1, "rate": 10}, {"duration": 9, "rate": 10, "drain": True}],
        "hpa_bench_sweep": {"max_unavailable": "0,1"},
        "hpa_bench_thresholds": [{"figure": "pod_seconds", "max": 1}],
        "hpa_bench_run_id": "s",
    }
    code, output = run(ROOT / "hpa_bench.yml", cwd=tmp_path, variables=variables, timeout=400)

    series = tmp_path / "results/s"
    assert code == 2, output
    assert (series / "comparison.html").exists(), output
    assert len(ElementTree.parse(series / "junit.xml").findall(".//failure")) == 2
    blocked, drained = (json.loads((series / f"s-{n}/summary.json").read_text())["disruptions"][0] for n in (1, 2))
    assert (blocked["pods_evicted"], blocked["replaced_s"]) == (0, None)
    assert "budget" in blocked["error"].lower()
    assert drained["pods_evicted"] >= 1
    assert drained["requests_lost"] is not None
    new_pods = json.loads((series / "s-2/summary.json").read_text())["pods"]
    assert new_pods
    assert drained["node"] not in {pod["node"] for pod in new_pods}
    assert not any(node["spec"].get("unschedulable") for node in api("GET", "/api/v1/nodes")["items"])
    assert "fib" not in {each["metadata"]["name"] for each in api("GET", "/api/v1/namespaces")["items"]}
