"""gke_preflight against the stand-in."""

import pytest
from ansible_collections.scalebench.kube.plugins.modules import gke_preflight

from tests.support import gke
from tests.support.google import errors
from tests.support.google.services.quotas import DEFAULT_ACCOUNT
from tests.support.modules import call

pytestmark = pytest.mark.usefixtures("fast_clock")

POOL = {"machine_type": "n2-standard-4", "nodes": 3, "max_nodes": 10, "zones": [gke.ZONE]}
ALWAYS = float("inf")


def check(pool=None, **options):
    return call(gke_preflight.MODULE, **{"location": gke.ZONE, "node_pools": [POOL | (pool or {})]} | options)


def needs(result):
    return {each["metric"]: (each["start"], each["peak"]) for each in result["quotas"]}


def test_a_ready_project_gets_no_word_and_no_write(google):
    result = check(build=True, load_balancers=1)
    assert (result["changed"], result["problems"], result["risks"], result["unchecked"]) == (False, [], [], [])
    assert not result.get("warnings")
    assert needs(result) == {
        "INSTANCES": (3, 10),
        "IN_USE_ADDRESSES": (4, 11),
        "N2_CPUS": (12, 40),
        "SSD_TOTAL_GB": (300, 1000),
    }
    assert {each.method_id.rpartition(".")[2] for each in google.writes} == {"testIamPermissions", "getIamPolicy"}


def test_all_that_a_new_project_is_missing_comes_in_one_message(google):
    for api in ("artifactregistry", "cloudbuild"):
        google.fail(f"{api}.*", errors.API_DISABLED, times=ALWAYS)
    google.iam.denied = {"container.clusters.delete", "iam.serviceAccounts.actAs"}
    google.iam.roles = {}
    google.quotas.limits |= {"CPUS_ALL_REGIONS": 12, "SSD_TOTAL_GB": 250, "IN_USE_ADDRESSES": 8}
    google.quotas.usage["CPUS_ALL_REGIONS"] = 1
    result = check(build=True)
    assert (result["failed"], result["error_kind"]) == (True, "api_disabled")
    stops, _, might = result["msg"].partition("This may get in the way")
    for text in (
        "gcloud services enable artifactregistry.googleapis.com --project proj",
        "gcloud services enable cloudbuild.googleapis.com",
        "container.clusters.delete on the project. Ask for roles/container.admin",
        f"iam.serviceAccounts.actAs on {DEFAULT_ACCOUNT}",
        "CPUS_ALL_REGIONS has 11 of 12 free. The cluster needs 12 to start, and up to 40",
        "SSD_TOTAL_GB in us-central1 has 250 of 250 free",
    ):
        assert text in stops
    assert "IN_USE_ADDRESSES in us-central1 has 8 of 8 free" in might
    assert "roles/container.defaultNodeServiceAccount and roles/artifactregistry.reader" in might


@pytest.mark.parametrize(("disabled", "problems"), [(["container", "compute"], 2), (["compute"], 0)])
def test_compute_is_required_only_along_with_gke(google, disabled, problems):
    for api in disabled:
        google.fail(f"{api}.*", errors.API_DISABLED, times=ALWAYS)
    result = check()
    assert (len(result["problems"]), bool(result.get("failed"))) == (problems, bool(problems))


def test_a_project_without_billing_is_refused(google):
    refusal = errors.Refusal(403, "This API method requires billing to be enabled.", reason="BILLING_DISABLED")
    google.fail("container.*", refusal)
    assert check()["error_kind"] == "billing"


@pytest.mark.parametrize("refusal", [errors.PERMISSION, errors.API_DISABLED, errors.UNAVAILABLE])
@pytest.mark.parametrize("methods", ["cloudresourcemanager.*", "iam.*", "compute.regions.*", "compute.machineTypes.*"])
def test_what_cannot_be_looked_at_is_one_warning(google, methods, refusal):
    google.fail(methods, refusal, times=ALWAYS)
    result = check(timeout=5)
    assert not result.get("failed"), result
    [warning] = result["warnings"]
    assert warning.startswith("Not checked:")


@pytest.mark.parametrize(("limit", "outcome"), [(11, "problems"), (12, "risks"), (39, "risks"), (40, None)])
def test_a_quota_fails_the_start_and_warns_of_the_peak(google, limit, outcome):
    google.quotas.limits["N2_CPUS"] = limit
    result = check()
    assert [key for key in ("problems", "risks") if result[key]] == ([outcome] if outcome else [])


@pytest.mark.parametrize("pool", [{"spot": True}, {"machine_type": "e2-medium"}, {"machine_type": "g2-standard-4"}])
def test_cpus_that_may_count_otherwise_only_warn(google, pool):
    google.quotas.limits["CPUS_ALL_REGIONS"] = 1
    result = check(pool)
    assert (result["problems"], len(result["risks"])) == ([], 1)


@pytest.mark.parametrize(
    ("pool", "options", "metric", "expected"),
    [
        ({}, {"pods": {"count": 13, "cpu": 1}}, "INSTANCES", (3, 5)),
        ({}, {"pods": {"count": 8, "cpu": 0.1}}, "INSTANCES", (3, 3)),
        ({}, {"pods": {"count": 250, "cpu": 1}}, "INSTANCES", (3, 10)),
        ({}, {"pods": {"count": 250, "cpu": 0.5}, "node_pools": []}, "CPUS", (0, 125)),
        ({"machine_type": "custom-6-8192"}, {}, "CPUS", (18, 60)),
        ({"machine_type": "e2-custom-medium-6144"}, {}, "CPUS", (6, 20)),
        ({"disk_type": "pd-standard", "disk_size": 20}, {}, "DISKS_TOTAL_GB", (60, 200)),
        ({"accelerator": {"type": "nvidia-tesla-t4", "count": 2}}, {}, "NVIDIA_T4_GPUS", (6, 20)),
        ({"machine_type": "g2-standard-4"}, {}, "NVIDIA_L4_GPUS", (3, 10)),
    ],
)
def test_what_a_cluster_needs(google, pool, options, metric, expected):
    assert needs(check(pool, **options))[metric] == expected


def test_a_quota_that_is_not_listed_is_named_with_the_need(google):
    unchecked = check({"machine_type": "n4-standard-2"})["unchecked"]
    assert "CPUS_PER_VM_FAMILY (vm_family N4)" in unchecked[0] and "6 to start, and up to 20" in unchecked[0]
    assert "HDB_TOTAL_GB" in unchecked[1] and "IAM & Admin > Quotas" in unchecked[1]


def test_a_machine_that_comes_with_gpus_has_no_regional_quota_of_cpus(google):
    assert [metric for metric in needs(check({"machine_type": "g2-standard-4"})) if "CPUS" in metric] == []


@pytest.mark.parametrize(
    ("model", "metric", "outcome"),
    [("nvidia-tesla-t4", "NVIDIA_T4_GPUS", "problems"), ("nvidia-l4", "NVIDIA_L4_GPUS", "risks")],
)
def test_a_gpu_that_may_go_by_its_familys_quota_only_warns(google, model, metric, outcome):
    google.quotas.limits[metric] = 0
    result = check({"accelerator": {"type": model}})
    assert [key for key in ("problems", "risks") if result[key]] == [outcome]


def test_the_older_role_for_nodes_will_do(google):
    google.iam.roles[DEFAULT_ACCOUNT] = ["container.nodeServiceAccount"]
    assert check()["risks"] == []


def test_an_api_that_is_disabled_in_the_quota_project_is_not_blamed_on_ours(google, monkeypatch):
    monkeypatch.setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "central")
    google.fail("container.*", errors.api_disabled("4711"), times=ALWAYS)
    [problem] = check(access_token=google.tokens.issue())["problems"]
    assert "quota project central" in problem and "--project proj" not in problem


def test_a_machine_type_must_be_in_the_zones_that_are_named(google):
    google.quotas.not_offered.add((gke.ZONE, "n2-standard-4"))
    assert "no machine type n2-standard-4 in us-central1-a." in check()["problems"][0]
    assert check({"zones": []})["problems"] == []
    assert check({"zones": [], "machine_type": "n2-standrad-4"})["error_kind"] == "invalid"


def test_a_cluster_that_exists_is_not_counted_twice(google):
    gke.cluster()
    google.quotas.limits["N2_CPUS"], google.quotas.usage["N2_CPUS"] = 40, 12
    google.iam.denied = {"container.clusters.create"}
    result = check(name="c1")
    assert (result["problems"], result["risks"]) == ([], [])
    google.quotas.limits["IN_USE_ADDRESSES"], google.quotas.usage["IN_USE_ADDRESSES"] = 10, 3
    assert len(check(name="c1", load_balancers=1)["risks"]) == 1
    google.quotas.usage["IN_USE_ADDRESSES"] = 0
    result = check(name="c2")
    assert (len(result["problems"]), len(result["risks"])) == (1, 1)


def test_the_roles_are_those_of_the_accounts_that_will_be_used(google):
    caller, builder = google.key["client_email"], "builder@proj.iam.gserviceaccount.com"
    google.iam.roles[caller] = ["container.admin", "monitoring.metricWriter", "artifactregistry.reader"]
    nodes, build = check(node_service_accounts=["auto"], build=True, build_service_account=builder)["risks"]
    assert caller in nodes and "PERFORMANCE" in nodes and "pull" not in nodes
    assert builder in build and "roles/cloudbuild.builds.builder" in build
    google.iam.roles[caller].append("autoscaling.metricsWriter")
    assert check(node_service_accounts=["auto"], build=True)["risks"] == []


@pytest.mark.parametrize(
    "options",
    [
        {"location": "mars"},
        {"node_service_accounts": ["bob"]},
        {"build_service_account": "a/b@c"},
        {"pods": {"count": 1, "cpu": 0}},
        {"load_balancers": -1},
        {"pool": {"nodes": -1}},
        {"pool": {"zones": ["europe-west4-a"]}},
        {"pool": {"machine_type": "N2 standard"}},
    ],
)
def test_bad_input_is_refused_before_any_request(google, options):
    assert (check(**options)["error_kind"], google.requests) == ("invalid", [])
