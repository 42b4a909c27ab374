"""The faults that need no cluster. tests/faults has the others."""

import base64
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record, RecordWriter
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.lock import claim_for
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError, InputError
from ansible_collections.scalebench.kube.plugins.modules import hpa_workload, manifest

from tests.support.disruption import eventually
from tests.support.modules import call

APP = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec: {template: {spec: {containers: [{name: web, resources: {requests: {cpu: 10m}}}]}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 3, scaleTargetRef: {kind: Deployment, name: web}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: NodePort, ports: [{port: 80}]}
"""


@pytest.mark.parametrize(
    ("right", "typed", "message"),
    [
        ("apiVersion", "apiversion", "key apiversion. Did you mean apiVersion?"),
        ("metadata", "metdata", "key metdata. Did you mean metadata?"),
        ("scaleTargetRef", "scaleTarget", "key scaleTarget. Did you mean scaleTargetRef?"),
        ("requests", "request", "key request. Did you mean requests?"),
        ("type", "Type", "key Type. Did you mean type?"),
        ("ports", "port", "key port. Did you mean ports?"),
        ("Deployment, name: web", "Deployment, name: wbe", "They hold Deployment/web."),
        ("labels: {app: web}", "labels: [app]", "must be a dictionary"),
    ],
)
def test_a_slip_in_a_manifest_is_named(right, typed, message):
    assert message in call(hpa_workload.MODULE, state="checked", definition=APP.replace(right, typed))["msg"]


@pytest.mark.parametrize("option", ["kubeconfig", "client_key"])
def test_a_secret_given_in_place_of_its_path_is_not_quoted(option):
    secret = base64.b64encode(b"hunter2" * 900).decode()
    result = call(manifest.MODULE, definition=APP, host="127.0.0.1:1", **{option: secret})
    assert "Cannot load the Kubernetes credentials" in result["msg"]
    assert secret[:20] not in result["msg"]


@contextmanager
def files_of_at_most(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_record_opens_although_the_disk_was_full_for_a_moment(tmp_path):
    header = {"type": "run", "at": 0, "format": 1}
    with pytest.raises(HostError, match="Cannot write the record"), files_of_at_most(10):
        RecordWriter(tmp_path, new=True).write(header)
    record = RecordWriter(tmp_path, new=True)
    record.write(header)
    with pytest.raises(HostError), files_of_at_most(60):
        record.write({"type": "load", "at": 1, "pods": "x" * 100})
    record.write({"type": "end", "at": 2, "error": "full"})
    assert Record.read(tmp_path).last("end")["error"] == "full"


@pytest.mark.skipif(sys.platform != "linux", reason="Claims need Linux.")
def test_a_claim_lasts_as_long_as_its_playbook(tmp_path):
    first = {"run_dir": f"{tmp_path}/a", "provider": "local", "cluster_name": str(tmp_path)}
    second = first | {"run_dir": f"{tmp_path}/b"}

    def refusal(plan, playbook):
        try:
            claim_for(plan, playbook.pid)
        except InputError as error:
            return str(error)
        return None

    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as one,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other,
    ):
        assert refusal(first, one) is refusal(first, one) is None
        assert "using the local cluster" in refusal(second, other)
        assert f"using the folder {Path(first['run_dir'])}" in refusal(first | {"provider": "existing"}, other)
        assert refusal(second | {"provider": "existing"}, other) is None
        one.kill()
        one.wait()
        eventually(lambda: refusal(first, other) is None)
