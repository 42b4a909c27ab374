"""The whole way on the real kubelet, with a device plugin for GPUs that do not exist."""

from functools import partial

from ansible_collections.scalebench.kube.plugins.module_utils._kube.evidence import log_tail
from ansible_collections.scalebench.kube.plugins.modules import gpu_driver, gpu_wait

from tests.cluster.driver import eventually
from tests.support.gpu import live
from tests.support.gpu.objects import daemon_set
from tests.support.modules import call
from tests.support.playbook import ROOT, run

NODE = {"kubernetes.io/hostname": "node-2"}


def test_from_the_plugin_to_a_finished_job_and_back(cluster, client, api, namespace, tmp_path):
    wait = partial(call, gpu_wait.MODULE, kubeconfig=cluster["kubeconfig"], timeout=120)
    with live.installed(cluster, tmp_path, node_selectors=NODE) as installation:
        assert (installation["changed"], installation["installers"]) == (True, ["device_plugin"])
        variables = {
            "gpu_connection": {"kubeconfig": cluster["kubeconfig"], "use_environment": False},
            "gpu_node_selectors": NODE,
            "gpu_min_gpus": 2,
            "gpu_timeout": 120,
            "gpu_placeholder_image": "localhost/scalebench/pause:1",
            "training_namespace": namespace,
            "training_image": cluster["workload_image"],
            "training_script": "import os; print(os.environ['NVIDIA_VISIBLE_DEVICES'])",
        }
        code, output = run(ROOT / "playbooks/gpu_training.yml", cwd=tmp_path, variables=variables)
        print(output)
        assert code == 0
        assert "changed=1 " in output  # The job. The plugin is there already.
        assert [(each["name"], each["allocatable"]) for each in wait()["nodes"]] == [("node-2", 2)]
        assert api("GET", "/apis/batch/v1/namespaces/default/jobs")["items"] == []

        ours = {"labelSelector": "app.kubernetes.io/name=scalebench-nvidia-device-plugin"}
        (plugin,) = api("GET", "/api/v1/namespaces/kube-system/pods", query=ours)["items"]
        live.set_healthy(plugin, 1)
        (trained,) = api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]
        assert log_tail(client, trained) == ["GPU-0,GPU-1"]
        eventually("the kubelet's report", lambda: not wait(min_gpus=2, check_mode=True)["ready"])
        assert wait()["gpus"] == 1
        message = wait(min_gpus=2, timeout=2)["msg"]
        print(message)
        assert "node-2: only 1 of its 2 nvidia.com/gpu are healthy" in message
        assert "    1 of 2 devices are healthy" in message
        assert "node-1: it offers no nvidia.com/gpu; no installer or device plugin has a pod on it" in message
    assert wait(check_mode=True)["gpus"] == 0
    api("DELETE", f"/api/v1/namespaces/{namespace}")


def test_a_crashing_installers_log_is_quoted(cluster):
    connection = {"kubeconfig": cluster["kubeconfig"]}
    image = cluster["workload_image"]
    installer = {
        "name": "installer",
        "image": image,
        "command": ["sh", "-c", "echo No headers for this kernel; exit 7"],
    }
    broken = daemon_set("broken", image, initContainers=[installer], nodeSelector=NODE, terminationGracePeriodSeconds=0)
    try:
        assert call(gpu_driver.MODULE, definition=broken, **connection)["changed"]
        message = call(gpu_wait.MODULE, max_restarts=1, timeout=120, placeholder=True, **connection)["msg"]
    finally:
        assert call(gpu_driver.MODULE, state="absent", **connection)["changed"]
    print(message)
    assert message.startswith("Gave up")
    assert "crashes in its container installer (exit code 7" in message
    assert "    No headers for this kernel" in message
    assert "Insufficient nvidia.com/gpu" in message
