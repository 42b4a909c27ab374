"""The job templates as AWX runs them, by a user without root who has only the credentials' variables."""

import base64
import json
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.support.awx import NOBODY, TEMPLATES, Pod

BINDINGS = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings"


@pytest.fixture(scope="module")
def pod(cluster):
    with tempfile.TemporaryDirectory(prefix="scalebench-awx-") as directory:  # pytest's folders are root's alone.
        yield Pod(Path(directory), user=NOBODY)


@pytest.fixture
def credential(pod, cluster, api, namespace):
    """AWX's OpenShift or Kubernetes API Bearer Token."""
    accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
    api("POST", accounts, body={"metadata": {"name": "awx"}})
    subjects = [{"kind": "ServiceAccount", "name": "awx", "namespace": namespace}]
    role = {"kind": "ClusterRole", "name": "cluster-admin"}
    api("POST", BINDINGS, body={"metadata": {"name": namespace}, "roleRef": role, "subjects": subjects})
    server = yaml.safe_load(Path(cluster["kubeconfig"]).read_text())["clusters"][0]["cluster"]
    yield {
        "K8S_AUTH_HOST": server["server"],
        "K8S_AUTH_API_KEY": api("POST", f"{accounts}/awx/token", body={"spec": {}})["status"]["token"],
        "K8S_AUTH_VERIFY_SSL": "True",
        "K8S_AUTH_SSL_CA_CERT": pod.secret("ca", base64.b64decode(server["certificate-authority-data"]).decode()),
    }
    api("DELETE", f"{BINDINGS}/{namespace}")
    api("DELETE", f"/api/v1/namespaces/{namespace}")


def test_the_workflow_keeps_a_run_that_misses_a_threshold_and_tears_down(pod, cluster, api, credential, google):
    google.storage.buckets["kept"] = {"name": "kept"}
    google.bigquery.datasets["proj.mart"] = "EU"
    key = pod.secret("key", json.dumps(google.key))
    env = credential | {"GCP_AUTH_KIND": "serviceaccount", "GCP_PROJECT": ""}
    env |= {"GCP_SERVICE_ACCOUNT_FILE": key, "GOOGLE_APPLICATION_CREDENTIALS": key}
    answers = {each["variable"]: "" for each in TEMPLATES["benchmark"]["related"]["survey_spec"]["spec"]} | {
        "hpa_bench_provider": "existing",
        "hpa_bench_image": cluster["workload_image"],
        "hpa_bench_max_replicas": "2",
        "hpa_bench_target_cpu": "1000",
        "hpa_bench_keep_alive": "false",
        "hpa_bench_headers": "X-Team: shop",
        "hpa_bench_stages": "- {duration: 1s, rate: 2}\r\n- {duration: 7, rate: 4}",
        "hpa_bench_thresholds": "[{figure: pod_seconds, max: 1}]",
        "hpa_bench_bucket": "gs://kept/hpa",
        "hpa_bench_bigquery_table": "mart.results",
    }
    job = pod.launch(TEMPLATES["benchmark"], answers, env=env, workflow=7)

    assert job.code == 2, job.output
    job.check_events()
    artifacts, results = job.artifacts, pod.project / "results/awx-7"
    assert artifacts["scalebench_summary"] == json.loads((results / "summary.json").read_text()), job.output
    assert artifacts["scalebench_summary"]["requests"]["ok"] == 30
    assert (artifacts["scalebench_passed"], artifacts["scalebench_url"]) == (False, "gs://kept/hpa/awx-7/"), job.output
    assert results.stat().st_uid == NOBODY
    assert {name for _, name in google.storage.objects} == {f"hpa/awx-7/{path.name}" for path in results.iterdir()}
    assert {(row["run_uri"], row["owner"]) for row in google.bigquery.rows["proj.mart.results"]} == {("awx-7", "ci")}
    assert credential["K8S_AUTH_API_KEY"] not in json.dumps(job.events)
    record = [json.loads(line) for line in (results / "record.ndjson").read_text().splitlines()]
    progress = next(each for each in job.events if " offered " in each["stdout"])
    assert job.time_of(progress) < next(line["at"] for line in record if line["type"] == "end")

    # What a killed job of this workflow would have left, beside a run of the same user that is still going.
    for run in ("awx-7", "awx-8"):
        marks = {
            "labels": {"scalebench.io/run": run},
            "annotations": {"scalebench.io/run": run, "scalebench.io/owner": "ci"},
        }
        api("POST", "/api/v1/namespaces", body={"metadata": {"name": run, **marks}})
    try:
        job = pod.launch(TEMPLATES["teardown"], answers | artifacts, env=env, workflow=7)
        assert job.code == 0, job.output
        names = {each["metadata"]["name"] for each in api("GET", "/api/v1/namespaces")["items"]}
        assert names & {"fib", "awx-7", "awx-8"} == {"awx-8"}
    finally:
        api("DELETE", "/api/v1/namespaces/awx-8")


def test_the_drain_template(pod, api, credential):
    node = api("GET", "/api/v1/nodes")["items"][-1]["metadata"]["name"]
    answers = {
        "rolling_drain_nodes": f"{node}\r\n",
        "rolling_drain_options": "pod_selectors: [app=none]\r\ntimeout: 60",
        "rolling_drain_ready_timeout": "",
    }
    job = pod.launch(TEMPLATES["drain"], answers, env=credential)
    assert job.code == 0, job.output
    results = [each["event_data"]["res"] for each in job.events if each["event"] == "runner_on_ok"]
    states = [each["nodes"][0]["unschedulable"] for each in results if each.get("changed")]
    assert states == [True, False]
    assert not api("GET", f"/api/v1/nodes/{node}")["spec"].get("unschedulable")
