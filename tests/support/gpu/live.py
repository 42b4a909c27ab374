"""GPUs for the local cluster: the test plugin as an image, installed by gpu_driver in place of NVIDIA's."""

import contextlib
import hashlib
import importlib.util
import io
import json
import socket
import tarfile
from pathlib import Path

from ansible_collections.scalebench.kube.plugins.module_utils._local import image_build
from ansible_collections.scalebench.kube.plugins.module_utils._local.cache import default_cache, entry
from ansible_collections.scalebench.kube.plugins.module_utils._local.conda import prefix_of
from ansible_collections.scalebench.kube.plugins.module_utils._local.programs import PYTHON_PACKAGES
from ansible_collections.scalebench.kube.plugins.modules import gpu_driver

from tests.cluster.driver import succeed
from tests.support.gpu import plugin
from tests.support.images import write_tar
from tests.support.modules import call

IMAGE = "localhost/scalebench/test-gpu-plugin:1"
# Pure Python, so they run under the image's version whichever the tests have.
LIBRARIES = ("grpclib", "h2", "hpack", "hyperframe", "multidict")


def build_image(path):
    """The cluster's Python image with one more layer."""
    cache = default_cache()
    images = entry(cache, "images", [prefix_of(PYTHON_PACKAGES, cache).name, image_build.RECIPE])
    with tarfile.open(images / "workload.tar") as base:
        config, python = json.load(base.extractfile("config.json")), base.extractfile("layer.tar").read()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        layer.add(plugin.__file__, "plugin/plugin.py")
        for name in LIBRARIES:
            folder = Path(importlib.util.find_spec(name).origin).parent
            for source in sorted(folder.rglob("*.py")):
                layer.add(source, Path("plugin", source.relative_to(folder.parent)))
    config["rootfs"]["diff_ids"].append(f"sha256:{hashlib.sha256(buffer.getvalue()).hexdigest()}")
    config["config"]["Cmd"] = ["python3", "/plugin/plugin.py"]
    manifest = [{"Config": "config.json", "RepoTags": [IMAGE], "Layers": ["python.tar", "plugin.tar"]}]
    members = {"manifest.json": manifest, "config.json": config, "python.tar": python, "plugin.tar": buffer.getvalue()}
    return write_tar(path, members)


def import_image(folder):
    """Into the cluster of tests/live, whose options these are."""
    archive = str(build_image(folder / "plugin.tar"))
    succeed(name="existing", nodes=2, hpa_sync_period=2, metrics_resolution=2, images=[archive])


@contextlib.contextmanager
def installed(cluster, folder, **options):
    """Each node that `options` select gets two nvidia.com/gpu within about 10 s. Gives gpu_driver's result."""
    import_image(folder)
    try:
        result = call(gpu_driver.MODULE, kubeconfig=cluster["kubeconfig"], image=IMAGE, **options)
        assert "failed" not in result, result
        yield result
    finally:
        removal = call(gpu_driver.MODULE, kubeconfig=cluster["kubeconfig"], state="absent")
        assert "failed" not in removal, removal


def set_healthy(pod, count):
    with socket.create_connection((pod["status"]["podIP"], plugin.PORT), timeout=30) as connection:
        connection.sendall(b"%d\n" % count)
        connection.recv(1)
