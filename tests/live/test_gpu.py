"""The whole way on the real kubelet, with a device plugin for GPUs that do not exist.

A kubelet reports its devices only every 10 s, so the tests share one installation and do two things at a time.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._kube.evidence import log_tail
from ansible_collections.scalebench.kube.plugins.modules import gpu_driver, gpu_wait

from tests.cluster.driver import eventually
from tests.live.test_existing_provider import OWN_APP
from tests.support.gpu import live
from tests.support.gpu.objects import GPU, daemon_set
from tests.support.modules import call
from tests.support.playbook import ROOT, run

NODE_1, NODE_2 = ({"kubernetes.io/hostname": name} for name in ("node-1", "node-2"))


@pytest.fixture(scope="module")
def wait(cluster, tmp_path_factory):
    """gpu_wait, on a cluster whose second node is about to have two GPUs."""
    wait = partial(call, gpu_wait.MODULE, kubeconfig=cluster["kubeconfig"], timeout=120)
    with live.installed(cluster, tmp_path_factory.mktemp("image"), node_selectors=NODE_2) as installation:
        assert (installation["changed"], installation["installers"]) == (True, ["device_plugin"])
        yield wait
    assert wait(check_mode=True)["gpus"] == 0


def test_a_training_job_and_a_benchmark_each_get_a_gpu(cluster, wait, client, api, namespace, tmp_path):
    objects = list(yaml.safe_load_all(OWN_APP.replace("{{ my_image }}", cluster["workload_image"])))
    pod = objects[1]["spec"]["template"]["spec"]
    pod["containers"][0]["resources"]["limits"] = {GPU: 1}
    pod["nodeSelector"] = NODE_2
    (tmp_path / "app.yml").write_text(yaml.safe_dump_all(objects))
    benchmark = {
        "hpa_bench_provider": "existing",
        "hpa_bench_kubeconfig": cluster["kubeconfig"],
        "hpa_bench_manifests": ["app.yml"],
        "hpa_bench_path": "/",
        "hpa_bench_stages": [{"duration": 2, "rate": 5}],
        "hpa_bench_run_id": "gpu",
    }
    training = {
        "gpu_connection": {"kubeconfig": cluster["kubeconfig"], "use_environment": False},
        "gpu_node_selectors": NODE_2,
        "training_namespace": namespace,
        "training_image": cluster["workload_image"],
        "training_script": "import os; print(os.environ['NVIDIA_VISIBLE_DEVICES'])",
    }

    def play(playbook, variables):
        common = {"gpu_timeout": 120, "gpu_placeholder_image": "localhost/scalebench/pause:1"}
        return run(ROOT / playbook, cwd=tmp_path, variables=variables | common)

    with ThreadPoolExecutor() as pool:
        (_, measured), (code, trained) = pool.map(
            play, ["hpa_bench.yml", "playbooks/gpu_training.yml"], [benchmark, training]
        )
    print(measured, trained)
    assert code == 0
    assert "changed=1 " in trained  # The job. The plugin is there already.
    (finished,) = api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]
    assert log_tail(client, finished) in (["GPU-0"], ["GPU-1"])
    assert "scalebench.kube.gpu : Wait for the GPUs" in measured
    assert json.loads((tmp_path / "results/gpu/summary.json").read_text())["requests"]["ok"] > 0
    assert [(each["name"], each["allocatable"]) for each in wait()["nodes"]] == [("node-2", 2)]
    assert api("GET", "/apis/batch/v1/namespaces/default/jobs")["items"] == []
    api("DELETE", f"/api/v1/namespaces/{namespace}")


def test_unhealthy_devices_stop_counting_and_a_crashing_installer_is_quoted(cluster, wait, api):
    assert wait(min_gpus=2)["gpus"] == 2
    ours = {"labelSelector": "app.kubernetes.io/name=scalebench-nvidia-device-plugin"}
    (plugin,) = api("GET", "/api/v1/namespaces/kube-system/pods", query=ours)["items"]
    live.set_healthy(plugin, 1)
    image = cluster["workload_image"]
    installer = {"name": "installer", "image": image, "command": ["sh", "-c", "echo No kernel headers; exit 7"]}
    broken = daemon_set("broken", image, initContainers=[installer], nodeSelector=NODE_1)
    assert call(gpu_driver.MODULE, definition=broken, kubeconfig=cluster["kubeconfig"])["changed"]

    eventually("the kubelet's report", lambda: not wait(min_gpus=2, check_mode=True)["ready"])
    assert wait()["gpus"] == 1
    message = wait(min_gpus=2, min_nodes=2, max_restarts=1)["msg"]
    for part in (
        "Gave up waiting for 2 nodes",
        "node-1: it offers no nvidia.com/gpu; pod kube-system/broken-",
        "crashes in its container installer (exit code 7",
        "\n    No kernel headers\n",
        "node-2: only 1 of its 2 nvidia.com/gpu are healthy",
        "\n    1 of 2 devices are healthy\n",
    ):
        assert part in message
    unschedulable = partial(wait, min_gpus=2, node_selectors=NODE_2, placeholder=True, timeout=1)
    eventually("the scheduler's reason", lambda: "Insufficient nvidia.com/gpu" in unschedulable()["msg"])
