"""What the provider `gke` leaves when it fails or is killed. The stand-in's clusters are the bare control plane."""

import json
import os
import signal

import pytest
import yaml

from tests.live.test_existing_provider import read_until
from tests.support.backed_google import Backing, left
from tests.support.google import errors
from tests.support.playbook import ROOT, run, run_tasks, start

SMALL = {
    "hpa_bench_provider": "gke",
    "hpa_bench_location": "us-central1-a",
    "hpa_bench_owner": "Ann Lee",
    "hpa_bench_run_id": "r1",
    "hpa_bench_load_from": "controller",
    "hpa_bench_size": "small",
    "hpa_bench_fib_n": 5,
    "hpa_bench_workers": 1,
    "hpa_bench_cpu_request": "400m",
    "hpa_bench_stages": [{"duration": 3, "rate": 5}],
}
BUILT = SMALL | {"hpa_bench_build_image": True}


@pytest.fixture
def cluster(plane):
    return {"kubeconfig": str(plane.kubeconfig), "server": plane.server, "nodes": [], "workload_image": "none"}


@pytest.fixture
def backing(google, cluster, api):
    """A teardown deletes every load balancer of the cluster, so those of earlier tests go first."""
    for service in api("GET", "/api/v1/services", query={"fieldSelector": "spec.type=LoadBalancer"})["items"]:
        api("DELETE", "/api/v1/namespaces/{namespace}/services/{name}".format_map(service["metadata"]))
    with Backing(google, cluster, api).in_place() as backing:
        yield backing
    assert backing.stranded == []


@pytest.fixture
def options(tmp_path):
    """A killed run and its teardown share only the home folder."""
    return {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}}


def credentials_left(tmp_path):
    config = yaml.safe_load((tmp_path / ".kube/scalebench").read_text())
    return [*config["users"], *(tmp_path / ".kube").glob("*.key")]


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("submit", "API disabled"),
        ("stockout", "Stockout"),
        ("dns", "kube-dns"),
        ("build", "Step 2 : RUN false"),
        ("baseline", "Deleted Service baseline/fib"),
    ],
)
def test_a_failure_at_any_stage_leaves_nothing(google, backing, options, tmp_path, stage, message):
    variables = BUILT | {"hpa_bench_namespace": stage}
    if stage == "submit":
        google.fail("*.builds.create", errors.API_DISABLED)
    elif stage == "stockout":
        google.cloudbuild.seconds = 600
        google.container.fail_operation("CREATE_CLUSTER", "stockout")
    elif stage == "dns":
        backing.dns_replicas, variables["hpa_bench_ready_timeout"] = 1, 1
    elif stage == "build":
        (tmp_path / "app").mkdir()
        (tmp_path / "app/Dockerfile").write_text("FROM scratch\nRUN false\n")
        variables["hpa_bench_build_context"] = "app"
    else:
        variables["hpa_bench_ready_timeout"] = 4
        backing.start_dns(wait=True)  # Its wait has the same limit.
    code, output = run(ROOT / "hpa_bench.yml", variables=variables, **options)
    assert code == 2, output
    assert message in output.partition("[ERROR]")[2], output
    assert "failed=1" in output, output
    assert google.calls("*.repositories.create")
    assert bool(google.calls("*.clusters.delete")) == (stage != "submit")
    assert left(google) == []


def test_a_project_that_is_not_ready_gets_one_message_and_nothing_is_made(google, options):
    google.fail("cloudbuild.*", errors.API_DISABLED, times=9)
    google.quotas.limits["IN_USE_ADDRESSES"] = 2
    code, output = run(ROOT / "hpa_bench.yml", variables=BUILT, **options)
    assert code == 2, output
    verdict = output.partition("the verdict")[2]
    assert "cloudbuild.googleapis.com is disabled" in verdict and "IN_USE_ADDRESSES" in verdict, output
    assert not google.calls("*.create")


FOREIGN = dict.fromkeys(("run", "plan", "time", "settle", "stays", "item", "cluster_name", "cluster_run_id"), "nightly")
FOREIGN |= {"cluster_provider": "existing", "cluster_state": "absent", "cluster_created": False, "cluster_owner": "bob"}


def test_no_foreign_variable_has_an_effect(google, backing, options):
    variables = SMALL | FOREIGN | {"hpa_bench_namespace": "foreign", "hpa_bench_ready_timeout": "3s"}
    backing.start_dns(wait=True)
    code, output = run(ROOT / "hpa_bench.yml", variables=variables, **options)
    assert (code, "for the steady state" in output.partition("[ERROR]")[2]) == (2, True), output
    created = google.calls("*.clusters.create")[0].body["cluster"]
    assert (created["name"], created["resourceLabels"]["scalebench-run"]) == ("scalebench-r1", "r1")
    assert left(google) == []


def test_a_task_that_is_cut_off_by_its_timeout_leaves_nothing(google, backing, options):
    google.container.seconds["CREATE_CLUSTER"] = 12
    play = "tasks:\n  - ansible.builtin.import_role: {name: scalebench.kube.hpa_bench}\n    timeout: TIMEOUT"
    timeout = '"{{ 8 if _hpa_bench_cluster | default(none) == {} and _hpa_bench_reservation is defined else 0 }}"'
    code, output = run_tasks(play.replace("TIMEOUT", timeout), variables=SMALL, **options)
    assert (code, "Timed out" in output.partition("the verdict")[2]) == (2, True), output
    assert google.calls("*.clusters.create")
    assert left(google) == []


def test_a_run_that_made_a_cluster_and_deleted_none_says_so(google, backing, options):
    variables = SMALL | {"hpa_bench_namespace": "relabelled", "hpa_bench_ready_timeout": "3s"}
    backing.start_dns(wait=True)
    with start(ROOT / "hpa_bench.yml", variables=variables, **options) as play:
        read_until(play, "Deploy the workload")
        google.container.cluster("scalebench-r1")["resourceLabels"]["scalebench-run"] = "another"
        output = play.stdout.read()
    assert play.returncode == 2
    assert "The run created the cluster scalebench-r1, and the cleanup found none" in output.partition("the verdict")[2]


def test_teardown_finds_what_a_killed_run_left(google, backing, options, tmp_path):
    with start(ROOT / "hpa_bench.yml", variables=BUILT | {"hpa_bench_namespace": "killed"}, **options) as play:
        read_until(play, "TASK [scalebench.kube.hpa_bench : Wait for the steady state")
        os.kill(play.pid, signal.SIGKILL)
    before = left(google)
    assert len(before) == 4
    variables = {key: SMALL[key] for key in ("hpa_bench_provider", "hpa_bench_location", "hpa_bench_owner")}
    code, output = run(ROOT / "teardown.yml", variables=variables, **options)
    assert code == 0, output
    assert "Deleted Service killed/fib" in output
    assert (left(google), credentials_left(tmp_path)) == ([], [])


ROLE = """
vars: {cluster_provider: gke, cluster_location: us-central1, cluster_name: kept, cluster_owner: ann}
tasks:
  - ansible.builtin.include_role: {name: scalebench.kube.cluster}
    vars:
      cluster_run_id: first
      cluster_load_workers: 4
      cluster_gke_options:
        node_pools: [{name: t4, machine_type: n1-standard-4, accelerator: {type: nvidia-tesla-t4}}]
  - ansible.builtin.include_role: {name: scalebench.kube.cluster}
    vars: {cluster_run_id: second}
  - ansible.builtin.copy:
      dest: facts.json
      content: "{{ [cluster_created, cluster_lifecycle, cluster_gpus, cluster_metadata] | to_json }}"
  - ansible.builtin.include_role: {name: scalebench.kube.cluster}
    vars: {cluster_run_id: second, cluster_state: absent}
  - ansible.builtin.include_role: {name: scalebench.kube.cluster}
    vars: {cluster_owner: bob}
"""


def test_a_kept_cluster_is_used_and_left_by_its_owner_and_refused_to_others(google, backing, options, tmp_path):
    code, output = run_tasks(ROLE, **options)
    assert code == 2, output
    assert "no run of this owner created it" in output, output
    created, lifecycle, gpus, metadata = json.loads((tmp_path / "facts.json").read_text())
    assert (created, lifecycle) == (False, [])
    assert gpus == [{"resource": "nvidia.com/gpu", "node_selectors": {"cloud.google.com/gke-nodepool": "t4"}}]
    assert metadata["container_cluster_nodepools"] == "default-pool,t4"
    assert google.container.cluster("kept")["resourceLabels"]["scalebench-run"] == "first"
    load = google.container.pool("kept", "load")
    assert (load["initialNodeCount"], len(load["locations"])) == (2, 1)
    assert load["config"]["taints"] == [{"key": "scalebench.io/load", "value": "true", "effect": "NO_SCHEDULE"}]
