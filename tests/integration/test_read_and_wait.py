"""Manifests are read as kubectl reads them, waits end for a reason, and the advice in an error works."""

import itertools
import json
import subprocess

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.deployment import deploy
from ansible_collections.scalebench.kube.plugins.module_utils._kube import apply
from ansible_collections.scalebench.kube.plugins.module_utils._kube.documents import objects_in

from tests.integration import test_manifest
from tests.integration.test_manifest import CRD, actions, deployment, obj

manifest = test_manifest.manifest

HEAD = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: t}\n"
SCALARS = """12:30 1:2:3.5 190:20:30 2026-01-02 2026-01-02T03:04:05Z = y Y n N yes yEs No ON off True tRUE
~ null Null nULL
0644 0o644 0O7 089 0x1F 0X1f -0x1f 0b101 -0b11 1_000 1__0 _1 1e3 1E-2 1e999 12e03 1.10 2.0 1. .5 -.5 +1 1.2.3 100m 1Gi
9007199254740993 9223372036854775807 0.1e1 1_0.5 inf nan .Nan 0x 1e '12' "y" ١٢"""
MADE_UP = ["".join(parts) for parts in itertools.product("018", ["", *"_.exob:"], "079", ["", ".", "e1", "_"])]
TEXTS = {
    "scalars": HEAD + "spec:\n" + "".join(f"- {each}\n" for each in [*SCALARS.split(), *MADE_UP]),
    "tags": HEAD + "spec: [!!str 1, !!int '2', !!float 3, !!bool 'yes', !!binary aGk=, !!null '']",
    "keys": HEAD + "spec: {80: a, on: b, n: c, 1.5: d, 0x10: e, 12:30: f, '<<': g}",
    "a key twice": HEAD + "spec: {a: 1, b: 2, a: 3}",
    "anchors": HEAD + "spec: [&a {p: 1}, &a {p: 2, q: 2}, &b {q: 3}, {<<: [*b, *a], r: 4}, {p: 0, <<: *a}, *a]",
    "blocks": HEAD + "spec:\n- |\n  12\n- >-\n  a\n  b\n- a\n  b\n",
    "JSON": 2 * '{\n\t"apiVersion":"a.b/v1","kind":"T","metadata":{"name":"t"},"spec":["\\ud83d\\ude80\\/", 1e3]}',
    "flow": "{apiVersion: a.b/v1, kind: T, metadata: {name: t}, spec: 1e3}",
    "typed list": "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n",
}


@pytest.mark.parametrize("name", TEXTS)
def test_the_values_are_kubectls(plane, name):
    command = [plane.bin / "kubectl", "--kubeconfig", plane.kubeconfig, "annotate", "--local", "-f-", "none-", "-ojson"]
    rest = subprocess.check_output(command, input=TEXTS[name], text=True, timeout=60)
    theirs = []
    while rest.strip():
        found, end = json.JSONDecoder().raw_decode(rest.strip())
        theirs.append(found)
        rest = rest.strip()[end:]

    def essence(objects):
        return json.dumps([[each["kind"], each.get("spec")] for each in objects], sort_keys=True, indent=0).split("\n")

    assert essence(objects_in(TEXTS[name], "x")) == essence(theirs)


def test_a_time_of_day_is_stored_as_text(manifest):
    result = manifest("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  at: 12:30\n")
    assert result["resources"][0]["object"]["data"] == {"at": "12:30"}


def test_a_custom_resource_waits_for_a_status_of_its_generation(manifest, api, namespace, monkeypatch):
    crd = list(yaml.safe_load_all(CRD))[1]
    crd["spec"]["names"] = {"kind": "Watch", "plural": "watches"}
    crd["metadata"]["name"] = "watches.example.com"
    crd["spec"]["versions"][0] |= {
        "subresources": {"status": {}},
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
    }
    assert actions(manifest(crd, wait=True)) == ["created"]
    first, second = (obj("Watch", "w", apiVersion="example.com/v1", spec={"size": size}) for size in (1, 2))
    assert actions(manifest([crd, first])) == ["unchanged", "created"]
    assert "no controller has given it a status yet" in manifest(first, wait=True, timeout=1)["msg"]
    with monkeypatch.context() as patch:
        patch.setattr(apply, "_FIRST_STATUS_SECONDS", 0.01)
        assert "took it as ready" in manifest(first, wait=True)["warnings"][0]

    def report(generation):
        status = {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": generation}]}
        path = f"/apis/example.com/v1/namespaces/{namespace}/watches/w/status"
        api("PATCH", path, body={"status": status}, content_type="application/merge-patch+json")

    report(1)
    assert "has not seen the change yet" in manifest(second, wait=True, timeout=1)["msg"]
    report(2)
    assert manifest(second, wait=True).keys() == {"changed", "resources"}
    assert "Set apiVersion to example.com/v1." in manifest(second | {"apiVersion": "example.com/v1beta1"})["msg"]


def test_a_paused_deployment_is_passed_over(manifest):
    paused = deployment(1)
    paused["spec"]["paused"] = True
    result = manifest(paused, wait=True, timeout=20)
    assert actions(result) == ["created"]
    assert "is paused" in result["warnings"][0]


def test_a_removed_version_names_its_successor(manifest):
    spec = {"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "d"}}
    old = obj("HorizontalPodAutoscaler", "h", apiVersion="autoscaling/v2beta2", spec=spec)
    assert manifest(old)["msg"].endswith("Set apiVersion to autoscaling/v2. The fields are the same.")
    assert actions(manifest(old | {"apiVersion": "autoscaling/v2"})) == ["created"]
    assert "Set apiVersion to autoscaling/v2." in manifest(old, state="absent")["msg"]
    assert "to networking.k8s.io/v1. Each" in manifest(obj("Ingress", "i", apiVersion="extensions/v1beta1"))["msg"]
    assert "CRD" not in manifest(obj("PodSecurityPolicy", "p", apiVersion="policy/v1beta1"))["msg"]
    assert "install its CRD" in manifest(obj("Service", "s", apiVersion="serving.example.com/v1"))["msg"]


def scale(api, namespace, replicas):
    path = f"/apis/apps/v1/namespaces/{namespace}/deployments/d/scale"
    api("PATCH", path, body={"spec": {"replicas": replicas}}, content_type="application/merge-patch+json")


def test_the_advice_on_a_conflict_over_replicas_works(manifest, api, namespace):
    wanted = deployment(1)
    manifest(wanted)
    scale(api, namespace, 3)
    message = manifest(wanted)["msg"]
    assert "Remove spec.replicas" in message
    assert "force_conflicts" in message
    del wanted["spec"]["replicas"]
    assert manifest(wanted)["resources"][0]["object"]["spec"]["replicas"] == 3


def test_the_benchmark_leaves_scaled_replicas_alone(client, api, namespace):
    name = f"{namespace}-run"

    def changed():
        return deploy(apply.Applier(client, client.task.deadline(30), name), [deployment(1)], "run", "me")["changed"]

    assert changed()
    scale(api, name, 3)
    assert not changed()
    api("DELETE", f"/api/v1/namespaces/{name}")
