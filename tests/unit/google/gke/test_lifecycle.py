from math import inf

import pytest

from tests.support.gke import REGION, cluster, info, pool, written
from tests.support.google import errors

pytestmark = pytest.mark.usefixtures("fast_clock")

GPU_POOL = {"name": "gpu", "machine_type": "g2-standard-4", "accelerator": {"type": "nvidia-l4"}, "max_nodes": 4}


def test_a_standard_cluster_from_creation_to_deletion(google):
    google.container.seconds.update(CREATE_CLUSTER=300, CREATE_NODE_POOL=60, DELETE_CLUSTER=120)
    options = {
        "location": "us-central1-a,us-central1-b",
        "cpus": 2,
        "memory": "7.5GiB",
        "min_nodes": 3,
        "max_nodes": 50,
        "labels": {"run": 7},
        "service_account": "auto",
        "node_pools": [GPU_POOL],
    }
    due = cluster(**options, check_mode=True, diff=True)
    assert due["changes"] == ["create the cluster", "create node pool gpu"] and written(google) == []
    assert due["diff"]["after"]["cluster"]["clusterIpv4Cidr"] == "/17"  # (50 + 4) nodes in each of two zones

    lines = []
    made = cluster(**options, show=lines.append)
    assert written(google) == ["create", "nodePools.create"]
    assert (made["created"], made["location"], made["create_seconds"], made["ready_seconds"]) == (
        True,
        REGION,
        300,
        360,
    )
    assert made["phases"] == [
        {"name": "create the cluster", "seconds": 300},
        {"name": "create node pool gpu", "seconds": 60},
    ]
    assert any("(4 min)" in line and "Cluster is being deployed" in line for line in lines)
    assert [(each["size"], each["total_max_nodes"]) for each in made["node_pools"]] == [(6, 100), (0, 8)]
    assert made["node_pools"][1]["accelerator"] == {"type": "nvidia-l4", "count": 1, "gpu_driver_version": "default"}
    metadata = {key.removeprefix("container_cluster_"): value for key, value in made["sample_metadata"].items()}
    assert metadata.items() >= {"machine_type": "custom-2-7680", "size": 6, "gpu_type": "nvidia-l4"}.items()
    config = google.container.pool("c1", "gpu")["config"]
    assert (config["serviceAccount"], config["resourceLabels"]["run"]) == (google.key["client_email"], "7")

    again = cluster(**options)
    assert (again["changed"], again["created"], written(google)) == (False, False, [])

    assert cluster(**options, state="absent", check_mode=True)["changed"] and written(google) == []
    assert cluster(**options, state="absent")["delete_seconds"] == 120
    assert google.container.clusters == {}
    assert not cluster(**options, state="absent")["changed"]


def test_autopilot(google):
    options = {"location": REGION, "autopilot": True, "scopes": ["cloud-platform"], "cluster_ipv4_cidr": "/17"}
    made = cluster(**options)
    assert (made["autopilot"], made["node_pools"]) == (True, [])
    assert made["sample_metadata"]["container_cluster_machine_type"] == "Autopilot"
    assert not cluster(**options)["changed"]
    assert cluster(**options, labels={"a": "b"})["labels"] == {"a": "b"}
    written(google)
    assert "Autopilot makes and sizes" in cluster("invalid", location=REGION, num_nodes=5)["msg"]
    for more in ({}, {"name": "default-pool", "num_nodes": 5}, {"state": "absent"}):
        assert "is an Autopilot cluster" in pool("invalid", location=REGION, **more)["msg"]
    assert cluster("immutable", location=REGION, autopilot=False)["fields"] == ["autopilot"]
    assert cluster("immutable", location=REGION, service_account="a@b")["fields"] == ["service_account"]
    assert written(google) == []
    assert info(location=REGION, accelerator={"type": "nvidia-l4", "count": 2})["gpu_node_selectors"] == {
        "cloud.google.com/gke-accelerator": "nvidia-l4",
        "cloud.google.com/gke-accelerator-count": "2",
        "cloud.google.com/gke-gpu-driver-version": "default",
        "cloud.google.com/compute-class": "Accelerator",
    }


def test_what_is_under_way_is_picked_up(google):
    google.container.seconds.update(CREATE_CLUSTER=300, CREATE_NODE_POOL=60, DELETE_CLUSTER=120, DELETE_NODE_POOL=30)
    started = cluster(wait=False, node_pools=[GPU_POOL])
    assert (started["created"], started["status"], started["healthy"]) == (True, "PROVISIONING", False)
    assert "again to create gpu" in started["warnings"][0]
    assert not cluster(wait=False, node_pools=[GPU_POOL])["changed"]
    assert "CREATE_CLUSTER" in cluster("timeout", timeout=100)["msg"]
    done = cluster(node_pools=[GPU_POOL])
    assert (done["changed"], done["created"], done["create_seconds"], done["healthy"]) == (True, False, 300, True)

    assert pool(wait=False)["node_pool"]["status"] == "PROVISIONING"
    assert pool()["node_pool"]["size"] == 3
    assert pool(state="absent", wait=False)["delete_seconds"] is None
    assert pool(state="absent")["delete_seconds"] == 30

    assert cluster(state="absent", wait=False)["changed"]
    assert not cluster(state="absent", wait=False)["changed"]
    assert cluster(state="absent")["delete_seconds"] == 120
    assert written(google) == ["create", "nodePools.create", "nodePools.create", "nodePools.delete", "delete"]


def test_a_delete_waits_for_a_create_and_a_create_for_a_delete(google):
    google.container.seconds.update(CREATE_CLUSTER=60, DELETE_CLUSTER=60)
    cluster(wait=False)
    cluster(state="absent", wait=False)
    assert google.container.cluster("c1")["status"] == "STOPPING"
    made = cluster(machine_type="n2-standard-2")
    assert [each["name"] for each in made["phases"]] == ["wait for DELETE_CLUSTER", "create the cluster"]


def test_a_pool_waits_for_its_cluster_and_needs_one(google):
    assert "Create it first" in pool("not_found")["msg"]
    assert pool(check_mode=True)["changed"] and not pool(state="absent")["changed"]
    google.container.seconds["CREATE_CLUSTER"] = 60
    cluster(wait=False, service_account="nodes@proj.iam.gserviceaccount.com")
    assert [each["name"] for each in pool()["phases"]] == ["wait for CREATE_CLUSTER", "create node pool p1"]
    assert google.container.pool("c1", "p1")["config"]["serviceAccount"] == "nodes@proj.iam.gserviceaccount.com"


def test_gkes_own_operation_is_waited_out_and_another_clusters_is_not(google):
    cluster()
    cluster(name="c10")
    google.container.seconds.update(UPGRADE_MASTER=200, REPAIR_CLUSTER=9000)
    google.container.start("REPAIR_CLUSTER", google.container.cluster("c10"))
    google.container.start("UPGRADE_MASTER", google.container.cluster("c1"))
    written(google)
    waited, _ = cluster(num_nodes=4)["phases"]
    assert waited["name"] == "wait for UPGRADE_MASTER" and waited["seconds"] > 100
    assert written(google) == ["nodePools.setSize"]


def test_a_list_of_operations_that_lags_behind(google):
    def stale(request):
        return {"operations": [each | {"status": "RUNNING"} for each in google.container.operations.values()]}

    google.route("container.projects.locations.operations.list", stale)
    assert cluster()["phases"] == [{"name": "create the cluster", "seconds": 0.2}]


def test_refusals_that_pass(google):
    passing = [errors.busy(), errors.busy(reason=None), errors.BUSY_FORMERLY, errors.TOO_MANY_OPERATIONS]
    for refusal in (*passing, errors.INTERNAL, errors.UNAVAILABLE):
        google.fail("*.create", refusal)
        google.fail("*.operations.get", errors.UNAVAILABLE)
    google.fail("compute.*", errors.RATE_LIMIT, times=2)
    made = cluster()
    assert (made["created"], made["node_pools"][0]["size"], len(google.container.operations)) == (True, 3, 1)


@pytest.mark.parametrize("refusal", [None, errors.INTERNAL])
@pytest.mark.parametrize("seconds", [0, 30])
def test_nothing_is_done_twice_after_a_lost_reply(google, refusal, seconds):
    google.container.seconds.default_factory = lambda: seconds
    methods = ["create", "nodePools.create", "setResourceLabels", "nodePools.setSize", "nodePools.delete", "delete"]
    for method in methods:
        google.fail(f"*.clusters.{method}", refusal, after=True)
    made = cluster(node_pools=[{"name": "p1"}])
    assert (made["created"], made["ready_seconds"]) == (True, 2 * seconds)
    assert len(cluster(labels={"a": "b"}, num_nodes=1)["changes"]) == 2
    assert pool(state="absent")["changed"] and cluster(state="absent")["delete_seconds"] == seconds
    assert written(google) == methods


def test_a_failure_is_not_missed_after_a_lost_reply(google):
    cluster()
    google.lose_reply("*.setSize")
    google.container.fail_operation("SET_NODE_POOL_SIZE", "quota")
    assert cluster("quota", num_nodes=40)["changed"]


def test_a_cluster_that_somebody_else_made_at_the_same_moment_is_not_ours(google):
    cluster()
    google.fail("*.clusters.get", errors.not_found("c1"))
    result = cluster()
    assert (result["created"], result["changed"], google.writes[-1].status) == (False, False, 409)


def test_a_create_outlasts_its_token(google):
    google.container.seconds["CREATE_CLUSTER"] = 400
    google.tokens.lifetime = 300
    assert cluster()["healthy"] and len(google.calls("token")) > 1
    failed = cluster("credentials", name="c2", access_token=google.tokens.issue())
    assert failed["created"] and "new token picks it up" in failed["msg"]
    assert cluster(name="c2", access_token=google.tokens.issue())["create_seconds"] == 400


@pytest.mark.parametrize(
    ("refusal", "kind", "words"),
    [
        (errors.REGIONAL_QUOTA, "quota", "Out of quota"),
        (errors.Refusal(403, "Insufficient regional quota to satisfy request"), "quota", "Out of quota"),
        (errors.PROJECT_QUOTA, "quota", "CPUS_ALL_REGIONS"),
        (errors.PERMISSION, "permission", "container.clusters.create"),
        (errors.API_DISABLED, "api_disabled", "Enable the API"),
        (errors.Refusal(400, "Network net1 does not exist."), "invalid", "net1"),
    ],
)
def test_a_refusal_that_stays_fails_at_once(google, refusal, kind, words):
    google.fail("*.create", errors.UNAVAILABLE)
    google.fail("*.create", refusal, times=inf)
    result = cluster(kind)
    assert words in result["msg"]
    assert (result["changed"], result["created"], written(google)) == (False, False, ["create"] * 2)


@pytest.mark.parametrize(
    ("failure", "kind", "later"),
    [
        ("stockout", "stockout", "stockout"),
        ("quota", "quota", "quota"),
        ("quota_code_alone", "quota", "broken"),
        ("status_message_alone", "failed", "broken"),
    ],
)
def test_a_broken_cluster_is_never_fine_and_can_be_deleted(google, failure, kind, later):
    google.container.fail_operation("CREATE_CLUSTER", failure)
    result = cluster(kind, node_pools=[GPU_POOL])
    assert result["created"] and "state: absent" in result["msg"]
    assert "state ERROR" in cluster(later, node_pools=[GPU_POOL])["msg"]
    cluster(later, check_mode=True, wait=False)
    pool(later)
    seen = info()
    assert (seen["exists"], seen["healthy"]) == (True, False) and "state ERROR" in seen["problem"]
    cluster(state="absent")
    assert written(google) == ["create", "delete"] and not info()["exists"]


def test_a_broken_pool_fails_its_cluster_until_it_is_fixed_or_deleted(google):
    cluster()
    google.container.fail_operation("CREATE_NODE_POOL", "stockout")
    pool(wait=False)
    pool("stockout")
    assert "node pool p1" in cluster("stockout")["msg"]
    pool(name="default-pool")
    pool(state="absent")
    google.container.fail_operation("SET_NODE_POOL_SIZE", "quota")
    cluster("quota", num_nodes=40)
    cluster("quota", num_nodes=40)
    assert cluster(num_nodes=2)["healthy"]


def test_a_failed_delete_is_not_reported_as_done(google):
    cluster()
    google.container.fail_operation("DELETE_CLUSTER", "status_message_alone")
    assert "could not delete" in cluster("failed", state="absent")["msg"]
    assert cluster(state="absent")["changed"] and google.container.clusters == {}


def test_an_account_that_cannot_read_instance_groups(google):
    google.fail("compute.*", errors.Refusal(403, "Required 'compute.instanceGroupManagers.get' permission"), times=inf)
    made = cluster(num_nodes=2)
    assert made["node_pools"][0]["size"] is None and "container_cluster_size" not in made["sample_metadata"]
    assert "instanceGroupManagers.get" in cluster("permission", num_nodes=2)["msg"]


def test_listing_by_label_over_all_locations(google):
    cluster(labels={"run": 1, "team": "a"})
    cluster(name="c2", location="europe-west4", labels={"run": 1})
    cluster(name="c3", labels={"run": 2})
    everywhere = {"name": "", "location": ""}
    listed = info(**everywhere, labels={"run": 1})["clusters"]
    assert [(each["name"], each["location"]) for each in listed] == [("c1", "us-central1-a"), ("c2", "europe-west4")]
    assert [each["name"] for each in info(name="")["clusters"]] == ["c1", "c3"]
    google.container.missing_zones = ["asia-east1-a"]
    assert "asia-east1-a" in info("timeout", **everywhere, timeout=20)["msg"]
