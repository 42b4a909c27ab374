"""Parts of a real cluster fail under a benchmark, which runs with the shipped roles and no other permissions."""

import os
import signal
from pathlib import Path

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site
from ansible_collections.scalebench.kube.plugins.modules import hpa_measure, hpa_workload

from tests.cluster.driver import succeed
from tests.faults.bench import Bench, seconds_of_load, summary_of
from tests.support import locust_image
from tests.support.disruption import connect
from tests.support.jobs import MERGE, batch_job
from tests.support.modules import call
from tests.support.played import workload
from tests.support.rbac import grant, shipped

OPTIONS = {"name": "faults", "nodes": 2, "hpa_sync_period": 2, "metrics_resolution": 2}
SITE = Site("faults", Path("/var/lib"))
METRICS = "/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io"


@pytest.fixture(scope="module", autouse=True)
def removed():
    yield
    succeed(name="faults", state="absent")


@pytest.fixture
def cluster():
    """Repaired after the test before."""
    return succeed(**OPTIONS)


@pytest.fixture
def client(cluster):
    return connect(cluster["kubeconfig"])


@pytest.fixture
def bench(cluster, client, api, tmp_path):
    def make(*roles, **settings):
        bench = Bench(tmp_path, provider="existing", image=cluster["workload_image"], max_replicas=2, **settings)
        accounts = "/api/v1/namespaces/default/serviceaccounts"
        api("POST", accounts, body={"metadata": {"name": bench.name}})
        account = f"system:serviceaccount:default:{bench.name}"
        grant(client, shipped("hpa-workload", "hpa-measure", *roles), account, bench.name)
        content = yaml.safe_load(Path(cluster["kubeconfig"]).read_text())
        token = api("POST", f"{accounts}/{bench.name}/token", body={"spec": {}})["status"]["token"]
        content["users"][0]["user"] = {"token": token}
        bench.settings["kubeconfig"] = content
        return bench

    return make


def test_a_job_and_a_drain_under_their_roles(bench, cluster, client, tmp_path):
    (tmp_path / "job.yml").write_text(yaml.safe_dump(batch_job(image=cluster["workload_image"])))
    stages = [{"duration": 2, "rate": 2}, {"duration": 10, "rate": 2, "drain": True}]
    run = bench("job", "drain", job=str(tmp_path / "job.yml"), stages=stages)
    run.play()
    summary = summary_of(run.run_dir)
    assert (summary["faults"], summary["disruptions"][0]["pods_evicted"]) == ("", 1), run.output
    assert Record.read(run.run_dir)["usage"]
    run.assert_nothing_is_left(client)


def test_the_api_server_restarts(bench, client):
    run = bench(stages=[{"duration": 3, "rate": 1}, {"duration": 30, "rate": 20}])
    with run.playing():
        run.until(lambda: seconds_of_load(run.run_dir) >= 2)
        processes = SITE.machine("hub").cgroup.processes()
        (server,) = [pid for pid in processes if Path(f"/proc/{pid}/comm").read_text() == "kube-apiserver\n"]
        os.kill(server, signal.SIGKILL)
    summary = summary_of(run.run_dir)
    assert {gap["source"] for gap in summary["gaps"] if gap["to_s"] < 33} == {"target", "hpa", "pod", "node"}
    assert bool(summary["faults"]) == (summary["coverage"] < 0.9), run.output
    assert summary["requests"]["sent"] + summary["requests"]["unsent"] == 603
    assert run.process.returncode == (0 if summary["valid"] else 2), run.output
    run.assert_nothing_is_left(client)


def test_somebody_scales_restarts_and_edits_under_load(bench, client, api):
    run = bench(stages=[{"duration": 25, "rate": 1}], fib_n=5)
    deployment = f"/apis/apps/v1/namespaces/{run.name}/deployments/fib"
    restart = {"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": "now"}}}}
    changes = {
        2: (f"{deployment}/scale", {"replicas": 2}),
        8: (deployment, restart),
        20: (f"/apis/autoscaling/v2/namespaces/{run.name}/horizontalpodautoscalers/fib", {"maxReplicas": 5}),
    }
    with run.playing():
        for second, (path, spec) in changes.items():
            run.until(lambda second=second: seconds_of_load(run.run_dir) >= second)
            api("PATCH", path, body={"spec": spec}, content_type=MERGE)
    summary = summary_of(run.run_dir)
    assert [each["kind"] for each in summary["interferences"]] == ["scaled_by_other", "rollout", "hpa_edited"]
    assert (summary["scalings"][0]["cause"], summary["steps"][0]["decision_s"]) == ("other", None)
    assert "maxReplicas from 2 to 5" in run.output
    run.assert_nothing_is_left(client)


def test_the_metrics_api_goes_away(bench, client, api):
    def point_to(service):
        api("PATCH", METRICS, body={"spec": {"service": service}}, content_type=MERGE)

    run, service = bench(stages=[{"duration": 12, "rate": 2}]), api("GET", METRICS)["spec"]["service"]
    with run.playing():
        try:
            run.until("Sending load")
            point_to({"name": "gone"})
            run.until("Discovery failed")  # Kubernetes removes no namespace meanwhile, and the wait says so.
        finally:
            point_to(service)
    summary = summary_of(run.run_dir)
    assert summary["faults"] == "", run.output
    assert "no_metrics" in [finding["kind"] for finding in summary["findings"]]
    run.assert_nothing_is_left(client)


def test_load_from_pods_under_its_role_and_without_each_rule(cluster, client, tmp_path):
    succeed(**OPTIONS, images=[str(locust_image.build(tmp_path))])
    definition = workload(8000)
    command = ["python3", "-m", "http.server", "8000", "--directory", "/"]
    container = {"image": cluster["workload_image"], "command": command, "resources": {"requests": {"cpu": "500m"}}}
    definition[1]["spec"]["template"]["spec"]["containers"][0] |= container
    ours = {"kubeconfig": cluster["kubeconfig"], "namespace": "from-pods", "run_id": "from-pods"}
    assert "failed" not in call(hpa_workload.MODULE, definition=definition, wait=True, **ours)
    load = {"hpa": "fib", "service": "fib", "load_from": "pods", "stages": [{"duration": 2, "rate": 5}]}
    (role,) = shipped("hpa-load-pods")
    optional = (["pods/log"], ["events"], ["limitranges", "resourcequotas"])
    needed = [rule for rule in role["rules"] if rule["resources"] not in optional]

    def measure(left_out):
        user = grant(client, [role | {"rules": [r for r in needed if r is not left_out]}, *shipped("hpa-measure")])
        return call(hpa_measure.MODULE, impersonate_user=user, run_dir=str(tmp_path / user), **ours, **load)

    whole, *others = map(measure, [None, *needed])
    assert "failed" not in call(hpa_workload.MODULE, state="absent", **ours)
    assert "failed" not in whole, whole
    assert summary_of(Path(whole["record"]).parent)["requests"]["ok"] == 10
    for rule, result in zip(needed, others, strict=True):
        assert f'resource "{rule["resources"][0]}"' in result["msg"], others


def test_a_node_dies(bench, client):
    on_it = {"node_selectors": {"kubernetes.io/hostname": "node-2"}, "request_timeout": 2}
    run = bench("delete-pods", stages=[{"duration": 10, "rate": 2}], **on_it)
    with run.playing():
        run.until(lambda: seconds_of_load(run.run_dir) >= 2)
        os.kill(SITE.machine("node-2").pid, signal.SIGKILL)
    summary = summary_of(run.run_dir)
    assert summary["faults"] == "", run.output
    assert summary["requests"]["ok"] > 0 and summary["requests"]["failed"] > 0
    assert "node-2 does not report" in run.output
    run.assert_nothing_is_left(client)
