import pytest

from tests.support.gke import REGION, cluster, pool, written

pytestmark = pytest.mark.usefixtures("fast_clock")

A, B = "us-central1-a", "us-central1-b"


def settles(google, module, options, methods):
    """Check mode foresees the change and makes none, the change is made, and then nothing is left."""
    written(google)
    due = module(**options, check_mode=True, diff=True)
    assert due["changed"] and due["diff"]["before"] != due["diff"]["after"] and written(google) == []
    made = module(**options)
    assert (made["changes"], made["warnings"], written(google)) == (due["changes"], [], methods)
    assert not module(**options)["changed"]
    return due["diff"]


def test_each_update_of_a_cluster(google):
    cluster(cluster_version="1.32", labels={"old": "x"}, enable_shielded_nodes=False)
    found = google.container.cluster("c1")
    found["resourceLabels"]["goog-terraform-provisioned"] = "true"
    found["autoscaling"]["enableNodeAutoprovisioning"] = True
    provisioning = dict(found["autoscaling"])
    options = {
        "labels": {"new": "y"},
        "release_channel": "Rapid",
        "cluster_version": "1.33",
        "node_locations": [A, B],
        "monitoring": "SYSTEM,HPA",
        "enable_shielded_nodes": True,
        "hpa_profile": "none",
        "autoscaling_profile": "optimize-utilization",
    }
    diff = settles(google, cluster, options, ["setResourceLabels", *["update"] * 7])
    assert (diff["before"]["cluster"]["release_channel"], diff["after"]["cluster"]["release_channel"]) == (
        "REGULAR",
        "RAPID",
    )
    assert found["resourceLabels"] == {"new": "y", "goog-terraform-provisioned": "true"}
    assert found["autoscaling"] == provisioning | {"autoscalingProfile": "OPTIMIZE_UTILIZATION"}
    settles(google, cluster, {"monitoring": ["NONE"], "labels": {}}, ["setResourceLabels", "update"])
    assert not cluster(cluster_version="latest")["changed"]


def test_a_channel_and_auto_upgrade_change_in_the_order_that_gke_allows(google):
    cluster()
    assert "must stay on" in cluster("invalid", enable_autoupgrade=False)["msg"]
    assert "must stay on" in pool("invalid", enable_autoupgrade=False)["msg"]
    settles(
        google, cluster, {"release_channel": "none", "enable_autoupgrade": False}, ["update", "nodePools.setManagement"]
    )
    settles(
        google,
        cluster,
        {"release_channel": "stable", "enable_autoupgrade": True},
        ["nodePools.setManagement", "update"],
    )
    assert google.container.pool("c1", "default-pool")["management"]["autoRepair"]


def test_each_update_of_a_pool(google, tmp_path):
    (tmp_path / "system.yml").write_text(
        "kubeletConfig: {cpuCFSQuota: false}\nlinuxConfig: {sysctl: {vm.swappiness: 0}}"
    )
    cluster(location=REGION)
    pool(location=REGION, node_version="1.32")
    options = {
        "location": REGION,
        "num_nodes": 1,
        "enable_autorepair": False,
        "node_locations": [B, A],
        "node_version": "1.33",
        "machine_type": "n2-standard-8",
        "disk_type": "pd-ssd",
        "disk_size": "200",
        "image_type": "ubuntu_containerd",
        "labels": {"a": "b"},
        "node_labels": {"example.com/on": True},
        "tags": ["t1"],
        "node_taints": ["a=b:NoSchedule", "c:NoExecute"],
        "enable_gvnic": True,
        "enable_fast_socket": True,
        "system_config_from_file": str(tmp_path / "system.yml"),
    }
    settles(google, pool, options, ["nodePools.setManagement", *["nodePools.update"] * 12, "nodePools.setSize"])
    assert google.container.pool("c1", "p1")["config"]["kubeletConfig"] == {
        "cpuCfsQuota": False,
        "insecureKubeletReadonlyPortEnabled": False,
        "maxParallelImagePulls": 2,
    }
    emptied = {"location": REGION, "tags": [], "node_taints": [], "node_labels": {}, "enable_fast_socket": False}
    settles(google, pool, emptied, ["nodePools.update"] * 4)


def test_fast_socket_brings_gvnic_to_a_pool_without_it(google):
    cluster()
    pool(machine_type="n2-standard-8")
    settles(google, pool, {"enable_fast_socket": True}, ["nodePools.update"] * 2)
    config = google.container.pool("c1", "p1")["config"]
    assert (config["gvnic"], config["fastSocket"]) == ({"enabled": True}, {"enabled": True})


def test_accelerators_change_in_place_and_keep_what_the_task_does_not_set(google):
    cluster()
    pool(machine_type="n1-standard-8")
    t4 = {"type": "nvidia-tesla-t4", "gpu_driver_version": "latest"}
    settles(google, pool, {"accelerator": t4}, ["nodePools.update"])
    found = google.container.pool("c1", "p1")
    sharing = {"gpuSharingConfig": {"gpuSharingStrategy": "TIME_SHARING", "maxSharedClientsPerGpu": "2"}}
    found["config"]["accelerators"][0] |= sharing | {"gpuPartitionSize": "1g.5gb"}
    diff = settles(google, pool, {"accelerator": {"type": "nvidia-tesla-t4", "count": 2}}, ["nodePools.update"])
    assert [each["acceleratorCount"] for each in diff["before"]["node pool p1"]["accelerator"]] == ["1"]
    assert found["config"]["accelerators"][0]["gpuPartitionSize"] == "1g.5gb"

    other = {"machine_type": "n1-standard-4", "accelerator": {"type": "nvidia-tesla-v100"}}
    written(google)
    pool(**other)
    machine, gpus = (each.body for each in google.writes)
    assert machine["machineType"] == "n1-standard-4"
    driver = {"gpuDriverInstallationConfig": {"gpuDriverVersion": "LATEST"}}
    assert gpus["accelerators"] == [
        {"acceleratorType": "nvidia-tesla-v100", "acceleratorCount": "1"} | driver | sharing
    ]
    assert not pool(**other)["changed"]


def test_what_the_server_adds_is_no_difference(google):
    options = {
        "machine_type": "n1-standard-8",
        "accelerator": {"type": "nvidia-tesla-t4"},
        "sandbox": {"type": "gvisor"},
        "image_type": "cos_containerd",
        "labels": {},
        "node_labels": {"a": ""},
        "node_taints": [],
        "metadata": {},
        "spot": False,
        "local_ssd_count": 0,
        "enable_gvnic": False,
        "enable_autoscaling": False,
        "service_account": "default",
        "num_nodes": 0,
    }
    cluster()
    pool(**options)
    assert len(google.container.pool("c1", "p1")["config"]["taints"]) == 2
    assert not pool(**options)["changed"]
    diff = settles(
        google, pool, options | {"node_labels": {}, "node_taints": ["a:NoSchedule"]}, ["nodePools.update"] * 2
    )
    assert diff["before"] == {"node pool p1": {"node_labels": {"a": ""}, "node_taints": []}}


def test_a_size_is_the_instance_groups_and_an_autoscaled_one_is_left_alone(google):
    scaled = {"num_nodes": 3, "min_nodes": 1, "max_nodes": 9}
    [group] = cluster(**scaled)["instance_groups"]
    google.container.sizes[group] = 7
    again = cluster(**scaled)
    assert (again["changed"], again["node_pools"][0]["size"]) == (False, 7)
    settles(google, cluster, {"max_nodes": 12}, ["update"])
    assert google.container.pool("c1", "default-pool")["autoscaling"]["minNodeCount"] == 1
    settles(google, cluster, {"total_max_nodes": 20}, ["update"])
    assert (
        cluster()["node_pools"][0].items() >= {"max_nodes": None, "total_min_nodes": 0, "total_max_nodes": 20}.items()
    )
    diff = settles(google, cluster, {"num_nodes": 3, "min_nodes": 3, "max_nodes": 3}, ["update", "nodePools.setSize"])
    assert diff["before"]["node pool default-pool"]["num_nodes"] == 7


def test_what_cannot_change_is_named_before_anything_is_changed(google):
    cluster(network="projects/proj/global/networks/net1", cluster_ipv4_cidr="/18", node_pools=[{"name": "p1"}])
    assert not cluster(network="net1", cluster_ipv4_cidr="/18", subnetwork="default", autopilot=False)["changed"]
    written(google)
    of_the_cluster = {"enable_kubernetes_alpha": True, "network": "net2", "subnetwork": "s", "cluster_ipv4_cidr": "/17"}
    result = cluster("immutable", **of_the_cluster, labels={"a": "b"})
    assert result["fields"] == list(of_the_cluster) and "network from net1 to net2" in result["msg"]
    assert cluster("immutable", cluster_version="1.32")["fields"] == ["cluster_version"]
    of_a_pool = {
        "service_account": "a@b.c",
        "scopes": ["storage-rw"],
        "min_cpu_platform": "Intel Skylake",
        "threads_per_core": 1,
        "spot": True,
        "local_ssd_count": 1,
        "sandbox": {"type": "gvisor"},
        "metadata": {"password": "hunter2"},
    }
    result = cluster("immutable", labels={"a": "b"}, node_pools=[{"name": "p1", **of_a_pool}])
    assert result["fields"] == list(of_a_pool) and "node pool p1" in result["msg"] and "hunter2" not in str(result)
    for name in ("local_nvme_ssd_block", "ephemeral_storage_local_ssd"):
        assert pool("immutable", **{name: {"count": 1}})["fields"] == [name]
    assert written(google) == []


def test_pools_that_the_task_does_not_name_are_left_alone(google):
    cluster(node_pools=[{"name": "p1"}])
    pool(name="default-pool", state="absent")
    assert not cluster(service_account="default", node_pools=[])["changed"]
    settles(google, cluster, {"node_pools": [{"name": "p2"}]}, ["nodePools.create"])


def test_a_label_set_by_somebody_else_meanwhile_is_seen_before_the_second_try(google):
    cluster()
    found = google.container.cluster("c1")

    def meddle():
        if google.requests[-1].method_id.endswith("setResourceLabels"):
            found.update(labelFingerprint="other", resourceLabels={"goog-x": "y"})

    google.before_request.append(meddle)
    assert cluster(labels={"a": "b"})["labels"] == {"a": "b", "goog-x": "y"}
    assert [each.status for each in google.calls("*.setResourceLabels")] == [400, 200]


def test_an_update_without_effect_is_sent_once_and_reported(google):
    cluster()
    found = google.container.cluster("c1")
    google.route(
        "container.projects.locations.clusters.update", lambda _: google.container.start("UPDATE_CLUSTER", found)
    )
    [warning] = cluster(hpa_profile="none")["warnings"]
    assert "hpa_profile" in warning and written(google) == ["create", "update"]
