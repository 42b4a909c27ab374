import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.choice import choose
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.selectors import parse
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.survey import Survey

from tests.support.gpu.objects import (
    DRIVER,
    GPU,
    PLUGIN_SOCKETS,
    POOL,
    daemon_set,
    device,
    dra_driver,
    gke_labels,
    node,
    resource_slice,
)

GKE, PLAIN = "v1.33.5-gke.1080000", "v1.34.3"
CPU = node("gke-cpu", {POOL: "default"})
COS, UBUNTU = node("gke-cos", gke_labels()), node("gke-ubuntu", gke_labels("ubuntu"))
MANAGED = node("gke-managed", gke_labels(**{DRIVER: "default", POOL: "managed"}))
GKE_PLUGIN = daemon_set(
    "nvidia-gpu-device-plugin-small-cos", "plugin", initContainers=[{"image": "cos-nvidia-installer:fixed"}]
)
INSTALLER = daemon_set("nvidia-driver-installer", "pause")
DISABLED = node("gke-disabled", gke_labels(**{DRIVER: "disabled"}))
A, B = node("a", {"pool": "a"}), node("b", {"pool": "b"})
ON_A = [resource_slice("a", device("gpu-0"))]
PLUGIN = ("device_plugin",)
BOTH = ("gke_cos", "gke_ubuntu")


def plugin(image, **container):
    return daemon_set("agent", "", containers=[{"image": image, **container}], volumes=PLUGIN_SOCKETS)


def policy(**spec):
    return {"kind": "ClusterPolicy", "metadata": {"name": "cluster-policy"}, "spec": spec}


@pytest.mark.parametrize(
    ("survey", "selectors", "installers", "managed_by"),
    [
        (Survey(GKE, [node("gk3-a", {POOL: "nap"})]), None, (), "autopilot"),
        (Survey(GKE, autopilot_webhook=True), None, (), "autopilot"),
        (Survey(GKE, [node("gk3-a"), COS], autopilot_webhook=True), None, ("gke_cos",), None),
        (Survey(GKE, [CPU, MANAGED], [GKE_PLUGIN]), None, (), "gke"),
        (Survey(GKE, [MANAGED, COS], [GKE_PLUGIN]), None, ("gke_cos",), None),
        (Survey(GKE, [MANAGED, COS]), {POOL: "managed"}, (), "gke"),
        (Survey(GKE, [UBUNTU]), None, ("gke_ubuntu",), None),
        (Survey(GKE, [COS, UBUNTU]), None, BOTH, None),
        (Survey(GKE, [COS], [GKE_PLUGIN, INSTALLER]), None, (), "other"),
        (Survey(GKE, [CPU], [GKE_PLUGIN]), None, BOTH, None),
        (Survey(GKE), None, BOTH, None),
        (Survey(GKE, [CPU]), {DRIVER: "latest"}, (), "gke"),
        (Survey(GKE, [COS], operator_policies=[policy()]), None, (), "gpu_operator"),
        (Survey(GKE, [node("on-premises")]), None, ("device_plugin",), None),
        (Survey(PLAIN, operator_policies=[policy(devicePlugin={"enabled": False})]), None, ("device_plugin",), None),
        (Survey(PLAIN, [], [plugin("nvcr.io/nvidia/k8s-device-plugin:v0.17.1")]), None, (), "other"),
        (Survey(PLAIN, [], [plugin("mirror/sharer:2", command=["nvidia-device-plugin"])]), None, (), "other"),
        (Survey(PLAIN, [], [plugin("nvcr.io/nvidia/mellanox/sriov-network-device-plugin")]), None, PLUGIN, None),
        (Survey(PLAIN, [], [daemon_set("labeller", "nvcr.io/nvidia/k8s-device-plugin")]), None, PLUGIN, None),
        (Survey(PLAIN, [A, B], slices=ON_A), None, (), "dra"),
        (Survey(PLAIN, [A], operator_policies=[policy(devicePlugin={"enabled": False})], slices=ON_A), None, (), "dra"),
        (Survey(PLAIN, [A, B], [dra_driver(nodeSelector={"pool": "a"})], slices=ON_A), "pool=b", PLUGIN, None),
        (Survey(PLAIN, [A, B], [dra_driver()], slices=ON_A), "pool=b", (), "dra"),
        (Survey(PLAIN, [], [dra_driver()]), None, (), "dra"),
        (Survey(PLAIN, [A], [dra_driver("compute-domain-kubelet-plugin")]), None, PLUGIN, None),
        (Survey(GKE, [DISABLED], [dra_driver()]), None, ("gke_cos",), None),
        (Survey(GKE, [DISABLED]), DRIVER, ("gke_cos",), None),
        (Survey(GKE, [node("gke-u", gke_labels("ubuntu", **{DRIVER: "autoinstall-disabled"}))]), None, BOTH[1:], None),
        (Survey(GKE, [CPU]), {DRIVER: "disabled"}, BOTH, None),
        (Survey(PLAIN, [], [daemon_set("sriov-device-plugin", "sriov")]), None, ("device_plugin",), None),
        (Survey(PLAIN, [node("a", devices={GPU: "1"})]), None, (), "other"),
        (Survey(PLAIN, [node("a", devices={GPU: "1"})]), "pool=new", ("device_plugin",), None),
        (Survey(PLAIN, [node("a", devices={GPU: "0"}, capacity={GPU: "1"})]), None, ("device_plugin",), None),
    ],
)
def test_the_choice_follows_the_cluster(survey, selectors, installers, managed_by):
    choice = choose(survey, "auto", GPU, parse(selectors))
    assert (choice.installers, choice.managed_by) == (installers, managed_by)


def test_an_override_wins_and_warns_of_whoever_is_there():
    choice = choose(Survey(PLAIN, operator_policies=[policy()]), "device_plugin", GPU, [])
    assert choice.installers == ("device_plugin",)
    assert "GPU Operator" in choice.warnings[0]
    assert choose(Survey(GKE, [COS]), "none", GPU, []).installers == ()


def test_latest_is_not_passed_over_in_silence_on_ubuntu():
    assert "Ubuntu nodes get the default" in choose(Survey(GKE, [UBUNTU]), "auto", GPU, [], "latest").warnings[0]
    assert choose(Survey(GKE, [COS]), "auto", GPU, [], "latest").warnings == ()


def test_what_we_have_no_installer_for_is_named():
    confidential = node("gke-sealed", gke_labels(**{"cloud.google.com/gke-confidential-nodes-instance-type": "TDX"}))
    choice = choose(Survey(GKE, [confidential]), "auto", GPU, [])
    assert choice.installers == ()
    assert "gke-sealed" in choice.warnings[0]
    assert "no installer for amd.com/gpu" in choose(Survey(PLAIN), "auto", "amd.com/gpu", []).reason


@pytest.mark.parametrize(
    ("survey", "installer", "message"),
    [(Survey(GKE, [node("gk3-a")]), "gke_cos", "Autopilot"), (Survey("v1.9.11"), "auto", "1.10 or newer")],
)
def test_what_cannot_work_is_refused(survey, installer, message):
    with pytest.raises(InputError, match=message):
        choose(survey, installer, GPU, [])
