"""The playbooks with the providers `gke` and `autopilot`. Google is the stand-in, and its clusters the local one."""

import json
import os
import signal

import pytest
import yaml

from tests.live.test_existing_provider import read_until
from tests.live.test_load_from import locust  # noqa: F401
from tests.support.backed_google import DNS, Backing, left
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
def backing(google, cluster, api):
    with Backing(google, cluster, api).in_place() as backing:
        yield backing
    assert backing.stranded == []


@pytest.fixture
def options(tmp_path):
    """A killed run and its teardown share only the home folder."""
    return {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "ANSIBLE_ASYNC_DIR": str(tmp_path / "async")}}


def samples(tmp_path):
    lines = (tmp_path / "results/r1/perfkitbenchmarker_results.json").read_text().splitlines()
    return {each["metric"]: each for each in map(json.loads, lines)}


def credentials_left(tmp_path):
    config = yaml.safe_load((tmp_path / ".kube/scalebench").read_text())
    return [*config["users"], *(tmp_path / ".kube").glob("*.key")]


@pytest.mark.usefixtures("locust")
def test_gke_from_token_exchange_to_teardown(google, backing, options, tmp_path):
    google.container.seconds |= {"CREATE_CLUSTER": 1.5, "DELETE_CLUSTER": 0.5}
    code, output = run(ROOT / "hpa_bench.yml", variables=BUILT | {"hpa_bench_load_from": ""}, **options)
    assert code == 0, output
    assert (left(google), credentials_left(tmp_path)) == ([], [])
    assert "Deleted Service fib/fib" in output
    assert google.calls("*.nodePools.create")[0].body["nodePool"]["name"] == "load"

    order = [each.method_id for each in google.requests]
    assert order[0] == "token"
    stages = [".builds.create", ".clusters.create", ".builds.get", ".clusters.delete", ".repositories.delete"]
    firsts = [next(at for at, method in enumerate(order) if method.endswith(stage)) for stage in stages]
    assert firsts == sorted(firsts)
    wanted = google.calls("*.clusters.create")[0].body["cluster"]
    [pool] = wanted["nodePools"]
    assert (pool["config"]["machineType"], pool["initialNodeCount"]) == ("n4-standard-2", 3)
    assert pool["autoscaling"] == {"enabled": True, "minNodeCount": 3, "maxNodeCount": 50}
    labels = wanted["resourceLabels"]
    assert (wanted["name"], labels["scalebench-run"]) == ("scalebench-r1", "r1")
    for method in ("*.repositories.create", "storage.buckets.insert"):
        assert google.calls(method)[0].body["labels"] == labels
    [build] = google.cloudbuild.builds.values()
    assert "scalebench-run.r1" in build["tags"]

    found = samples(tmp_path)
    assert found["scalebench_overall/requests_ok"]["value"] == 15
    assert [found[f"Time to {phase}"]["value"] for phase in ("Create", "Delete")] == [1.5, 0.5]
    assert found["Time to Ready"]["value"] > 1.5
    digest = build["results"]["images"][0]["digest"]
    for label in ("project:proj", "container_cluster_max_size:50", f"container_image_digest:{digest}"):
        assert f"|{label}|" in found["Time to Create"]["labels"]


def test_autopilot_with_a_key_from_a_survey_that_nobody_sees(google, backing, cluster, options, tmp_path, monkeypatch):
    for name in ("GCP_AUTH_KIND", "GCP_PROJECT", "GCP_SERVICE_ACCOUNT_FILE", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.delenv(name)
    variables = SMALL | {
        "hpa_bench_provider": "autopilot",
        "hpa_bench_image": cluster["workload_image"],
        "hpa_bench_google_credentials": {"service_account_contents": json.dumps(google.key)},
        "hpa_bench_gke_options": {"release_channel": "rapid", "labels": {"team": "shop"}},
    }
    (tmp_path / "settings.yml").write_text(yaml.safe_dump(variables))
    code, output = run(ROOT / "hpa_bench.yml", "-vvv", "--diff", "-e", "@settings.yml", **options)
    assert code == 0, output
    assert (left(google), credentials_left(tmp_path)) == ([], [])
    [create] = google.calls("*.clusters.create")
    assert create.params["parent"] == "projects/proj/locations/us-central1"
    assert create.body["cluster"]["resourceLabels"].keys() > {"team", "scalebench-run"}
    assert "|container_cluster_machine_type:Autopilot|" in samples(tmp_path)["Time to Delete"]["labels"]
    everything = output + "".join(path.read_text() for path in (tmp_path / "results/r1").iterdir())
    for secret in (google.key["private_key"].splitlines()[5], *(token[-40:] for token in google.tokens.expiry)):
        assert secret not in everything


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("submit", "API disabled"),
        ("stockout", "Stockout"),
        ("dns", "kube-dns"),
        ("build", "Step 2 : RUN false"),
        ("baseline", "Waited 3 s for"),
    ],
)
def test_a_failure_at_any_stage_leaves_nothing(google, backing, options, tmp_path, stage, message):
    variables = dict(BUILT)
    if stage == "submit":
        google.fail("*.builds.create", errors.API_DISABLED)
    elif stage == "stockout":
        google.cloudbuild.seconds = 600
        google.container.fail_operation("CREATE_CLUSTER", "stockout")
    elif stage == "dns":
        backing.dns_image, variables["hpa_bench_ready_timeout"] = "localhost/missing", 1
    elif stage == "build":
        (tmp_path / "app").mkdir()
        (tmp_path / "app/Dockerfile").write_text("FROM scratch\nRUN false\n")
        variables["hpa_bench_build_context"] = "app"
    else:
        google.cloudbuild.on_push = lambda image: None
        variables["hpa_bench_ready_timeout"] = 3
        backing.apply(DNS % backing.dns_image, wait=True)  # Its wait has the same limit.
    code, output = run(ROOT / "hpa_bench.yml", variables=variables, **options)
    assert code == 2, output
    assert message in output.partition("[ERROR]")[2], output
    assert "failed=1" in output, output
    assert google.calls("*.repositories.create")
    assert bool(google.calls("*.clusters.delete")) == (stage != "submit")
    assert left(google) == []


def test_teardown_finds_what_a_killed_run_left(google, backing, options, tmp_path):
    with start(ROOT / "hpa_bench.yml", variables=BUILT | {"hpa_bench_path": "/none"}, **options) as play:
        read_until(play, "TASK [scalebench.kube.hpa_bench : Wait for the baseline")
        os.kill(play.pid, signal.SIGKILL)
    before = left(google)
    assert len(before) == 4
    variables = {key: SMALL[key] for key in ("hpa_bench_provider", "hpa_bench_location", "hpa_bench_owner")}
    code, output = run(ROOT / "teardown.yml", variables=variables, **options)
    assert code == 0, output
    assert "Deleted Service fib/fib" in output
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
