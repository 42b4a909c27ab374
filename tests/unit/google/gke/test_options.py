import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._google.gke.cluster_spec import cluster_from, pod_prefix
from ansible_collections.scalebench.kube.plugins.module_utils._google.gke.system_config import read_system_config
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gke import REGION, ZONE, cluster, info, pool
from tests.support.google import discovery

AUTOPILOT = {"autopilot": True, "location": REGION}
IMPOSSIBLE = {
    "cluster's name must be": {"name": "My_Cluster"},
    "not a zone": {"location": "Iowa"},
    "location is missing": {"location": ""},
    "zones of one region": {"location": [ZONE, "europe-west4-a"]},
    "us-central1 is not one": {"location": REGION, "node_locations": [REGION]},
    "must include its own zone": {"node_locations": ["us-central1-b"]},
    "different ones in each": {"location": [ZONE, "us-central1-b"], "node_locations": [ZONE]},
    "Set location to us-central1": {"autopilot": True},
    "cannot take num_nodes, node_pools": {**AUTOPILOT, "num_nodes": 0, "node_pools": [{"name": "p"}]},
    "cannot take release_channel none": {**AUTOPILOT, "release_channel": "None"},
    "cannot take enable_autoupgrade": {**AUTOPILOT, "enable_autoupgrade": False},
    "excludes a release_channel": {"enable_kubernetes_alpha": True, "release_channel": "rapid"},
    "alpha cluster allows neither": {"enable_kubernetes_alpha": True, "enable_autorepair": True},
    "must stay on (p)": {"release_channel": "rapid", "node_pools": [{"name": "p", "enable_autoupgrade": False}]},
    "Did you mean regular": {"release_channel": "regualr"},
    'quotes: "1.30"': {"cluster_version": 1.30},
    "must include SYSTEM": {"monitoring": ["API_SERVER"]},
    "must be like /19": {"cluster_ipv4_cidr": "10.0.0.1/14"},
    "room for 32 nodes": {"cluster_ipv4_cidr": "19", "max_nodes": 50},
    "more than any pod range": {"max_nodes": 10**30},
    "enable_fast_socket is not for the default pool": {"enable_fast_socket": True},
    "sandbox is not for the default pool": {"sandbox": {"type": "gvisor"}},
    "given twice": {"node_pools": [{"name": "p"}, {"name": "p"}]},
    "node_pools, p: cpus and memory go together": {"node_pools": [{"name": "p", "cpus": 2}]},
    "not a Google Cloud label": {"labels": {"owner": "Ada"}},
    "above 0": {"timeout": 0},
}
IMPOSSIBLE_POOLS = {
    "cannot be negative": {"num_nodes": -1},
    "needs max_nodes": {"min_nodes": 1},
    "is above max_nodes": {"min_nodes": 5, "max_nodes": 4},
    "is outside": {"num_nodes": 9, "max_nodes": 4},
    "enable_autoscaling is false": {"enable_autoscaling": False, "max_nodes": 4},
    "total_ forms, not both": {"min_nodes": 1, "total_max_nodes": 4},
    "or cpus and memory, not both": {"machine_type": "n2-standard-2", "cpus": 2, "memory": 4096},
    "multiple of 256 MiB": {"cpus": 2, "memory": 8},
    "even number": {"cpus": 3, "memory": 4096},
    "one kind of local SSD": {"local_ssd_count": 1, "local_nvme_ssd_block": {"count": 1}},
    "not available on E2": {"machine_type": "e2-medium", "accelerator": {"type": "nvidia-l4"}},
    "comes with 2 A100": {"machine_type": "a2-highgpu-2g", "accelerator": {"type": "nvidia-tesla-a100"}},
    "Did you mean latest": {"accelerator": {"type": "nvidia-l4", "gpu_driver_version": "lastest"}},
    "needs enable_gvnic": {"enable_fast_socket": True, "enable_gvnic": False},
    "needs the image_type": {"sandbox": {"type": "gvisor"}, "image_type": "ubuntu_containerd"},
    "from 10 to": {"disk_size": 5},
    "not key=value:effect": {"node_taints": ["a=b"]},
    "node_labels has a b=c, which is not a valid label": {"node_labels": {"a b": "c"}},
    "Did you mean storage-ro": {"scopes": ["storge-ro"]},
    "address of the nodes' account": {"service_account": "nodes"},
    "Cannot read": {"system_config_from_file": "/no/such/file"},
}


def test_the_impossible_is_refused_before_any_request(google):
    for words, options in (IMPOSSIBLE | IMPOSSIBLE_POOLS).items():
        assert words in cluster("invalid", **options)["msg"]
    for words, options in IMPOSSIBLE_POOLS.items():
        assert words in pool("invalid", **options)["msg"]
    assert "location is missing" in info("invalid", location="")["msg"]
    assert "not both" in info("invalid", labels={"a": "b"})["msg"]
    assert google.requests == []


def spec(**options):
    return cluster_from({"name": "c1", "location": [ZONE], **options})


def test_an_empty_string_is_unset():
    texts = ("machine_type", "memory", "release_channel", "cluster_version", "service_account", "network")
    lists = ("node_locations", "scopes", "monitoring", "tags")
    assert spec(**dict.fromkeys(texts, ""), **{name: [""] for name in lists}) == spec()


@given(st.integers(0, 30000))
def test_the_pod_range_is_the_narrowest_that_holds_the_nodes_and_services(nodes):
    prefix, needed = pod_prefix(nodes), 256 * nodes + 4096
    assert 2 ** (32 - prefix) >= needed and (prefix == 19 or 2 ** (31 - prefix) < needed)


def test_the_pod_range_counts_every_pool_in_its_own_zones():
    pools = [{"name": "a", "max_nodes": 10, "node_locations": [ZONE]}, {"name": "b", "total_max_nodes": 7}]
    assert spec(location=[REGION], num_nodes=2, node_pools=pools).most_nodes == 2 * 3 + 10 + 7


@pytest.mark.parametrize(
    ("caller", "project", "used"),
    [
        ("a@proj.iam.gserviceaccount.com", "proj", True),
        ("a@proj.example.com.iam.gserviceaccount.com", "example.com:proj", True),
        ("1-compute@developer.gserviceaccount.com", "proj", True),
        ("a@other-proj.iam.gserviceaccount.com", "proj", False),
        (None, "proj", False),
    ],
)
def test_the_automatic_service_account(caller, project, used):
    wanted = spec(service_account="auto", node_pools=[{"name": "p"}]).run_by(caller, project)
    for each in (wanted.default_pool, *wanted.pools):
        config = each.body(1)["config"]
        assert config.get("serviceAccount") == (caller if used else None)
        assert config["oauthScopes"][0].endswith("/cloud-platform")


def test_an_a2_machine_gets_the_accelerator_only_for_its_driver():
    def config(**driver):
        gpus = {"type": "nvidia-tesla-a100", "count": 1, **driver}
        return spec(machine_type="a2-highgpu-1g", accelerator=gpus).body()["nodePools"][0]["config"]

    assert "accelerators" not in config()
    [gpus] = config(gpu_driver_version="disabled")["accelerators"]
    assert gpus["gpuDriverInstallationConfig"] == {"gpuDriverVersion": "INSTALLATION_DISABLED"}


def test_a_system_config_as_people_save_it(tmp_path):
    text = """kubeletConfig:
  cpuCFSQuota: "False"
  podPidsLimit: 04096
  containerLogMaxFiles: "5"
  cpuManagerPolicy: ""
  evictionSoft: {memoryAvailable: 200Mi}
linuxConfig:
  sysctl: {net.core.somaxconn: 2048}
  swapConfig: {enabled: yes, bootDiskProfile: {swapSizeGib: 4}}
"""
    (tmp_path / "file").write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = read_system_config(str(tmp_path / "file"))
    assert list(discovery.faults("container", {"$ref": "NodeConfig"}, config, "config")) == []
    assert config["kubeletConfig"] == {
        "cpuCfsQuota": False,
        "podPidsLimit": "4096",
        "containerLogMaxFiles": 5,
        "evictionSoft": {"memoryAvailable": "200Mi"},
    }
    assert config["linuxNodeConfig"]["sysctls"] == {"net.core.somaxconn": "2048"}
    for words, bad in {
        "unknown key cpuCfsQuota. It takes .*cpuCFSQuota": "kubeletConfig: {cpuCfsQuota: true}",
        "podPidsLimit must be a whole number": 'kubeletConfig: {podPidsLimit: "4,096"}',
        "one of none, static": "kubeletConfig: {cpuManagerPolicy: statik}",
        "sysctl must be a mapping": "linuxConfig: {sysctl: [a=b]}",
        "one YAML document": "",
    }.items():
        (tmp_path / "file").write_text(bad)
        with pytest.raises(InputError, match=words):
            read_system_config(str(tmp_path / "file"))
