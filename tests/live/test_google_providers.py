"""The playbooks with the providers `gke` and `autopilot`. Google is the stand-in, and its clusters the local one."""

# ruff: noqa: F811

import json

import pytest
import yaml

from tests.integration.test_google_failures import BUILT, SMALL, backing, credentials_left, options  # noqa: F401
from tests.support.backed_google import left
from tests.support.playbook import ROOT, run


def samples(tmp_path):
    lines = (tmp_path / "results/r1/perfkitbenchmarker_results.json").read_text().splitlines()
    return {each["metric"]: each for each in map(json.loads, lines)}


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
    assert order.index("compute.regions.get") < order.index("artifactregistry.projects.locations.repositories.create")
    stages = [".builds.create", ".clusters.create", ".builds.get", ".clusters.delete", ".repositories.delete"]
    firsts = [next(at for at, method in enumerate(order) if method.endswith(stage)) for stage in stages]
    assert firsts == sorted(firsts)
    wanted = google.calls("*.clusters.create")[0].body["cluster"]
    assert google.calls("*.clusters.create")[0].params["parent"] == "projects/proj/locations/us-central1"
    assert wanted["locations"] == ["us-central1-a"]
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
    said = ("container_cluster_zone:us-central1-a", "load_bypasses_balancer:True")
    for label in (*said, "project:proj", "container_cluster_max_size:50", f"container_image_digest:{digest}"):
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
