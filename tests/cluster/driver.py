"""Calls the module in this process, and talks to the cluster as a user does."""

import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules.local_cluster import MODULE

from tests.support import modules


def call(**options):
    return modules.call(MODULE, diff=True, show=print, **options)


def succeed(**options):
    result = call(**options)
    assert not result.get("failed"), result["msg"]
    return result


def eventually(what, probe, seconds=90):
    """The first true value of `probe`. A refused connection or a failed kubectl counts as not yet."""
    found = []

    def obstacle():
        try:
            found.append(probe())
        except (OSError, KubectlError) as error:
            return str(error)
        return None if found[-1] else repr(found[-1])

    Waiter(Task(), seconds).until(what, obstacle)
    return found[-1]


def http_get(host, port, path):
    with closing(HTTPConnection(host, port, timeout=5)) as connection:
        connection.request("GET", path)
        return connection.getresponse().read().decode().strip()


class KubectlError(Exception):
    pass


class Cluster:
    def __init__(self, options, result, scratch):
        self.options, self.result, self.scratch = options, result, scratch
        self.directory = Path(result["kubeconfig"]).parent

    def change(self, **options):
        result = succeed(**self.options | options)
        self.options |= options
        return result

    def kubectl(self, *args, stdin=None):
        command = [self.result["kubectl"], f"--kubeconfig={self.result['kubeconfig']}", f"--cache-dir={self.scratch}"]
        done = subprocess.run([*command, *args], input=stdin, capture_output=True, text=True, timeout=120, env={})
        if done.returncode:
            raise KubectlError(done.stderr)
        return done.stdout

    def get(self, *args):
        return json.loads(self.kubectl("get", *args, "--output=json"))

    def raw(self, path):
        return json.loads(self.kubectl("get", "--raw", path))

    def apply(self, kind, name, spec, labels=None):
        metadata = {"name": name, "labels": labels}
        self.kubectl(
            "apply", "-f-", stdin=json.dumps({"apiVersion": "v1", "kind": kind, "metadata": metadata, "spec": spec})
        )

    def start_pod(self, name, node, labels=None, **container):
        locked_down = {"runAsUser": 4321, "readOnlyRootFilesystem": True}
        container = {"name": "main", "image": self.result["workload_image"], "securityContext": locked_down} | container
        spec = {"nodeSelector": {"kubernetes.io/hostname": node}, "terminationGracePeriodSeconds": 0}
        self.apply("Pod", name, spec | {"containers": [container]}, labels)

    def wait_ready(self, *pods):
        self.kubectl("wait", "--for=condition=Ready", "--timeout=90s", *(f"pod/{name}" for name in pods))

    def python(self, pod, code):
        return self.kubectl("exec", pod, "--", "python3", "-c", code).strip()


if __name__ == "__main__":
    succeed(**json.loads(sys.argv[1]))
