import pytest
from ansible_collections.scalebench.kube.plugins.modules.manifest import MODULE

from tests.support.modules import call
from tests.support.playbook import run_tasks

CRD = """
apiVersion: example.com/v1
kind: Widget
metadata: {name: w}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
"""


def obj(kind, name, **fields):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **fields}


def deployment(replicas):
    pod = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "none"}]}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"a": "b"}}, "template": pod}
    return obj("Deployment", "d", apiVersion="apps/v1", spec=spec)


@pytest.fixture
def manifest(plane, namespace):
    return lambda definition, **options: call(
        MODULE, **{"kubeconfig": str(plane.kubeconfig), "namespace": namespace, "definition": definition} | options
    )


def actions(result):
    assert "failed" not in result, result
    return [each["action"] for each in result["resources"]]


def test_any_text_arrives_as_it_was_given(manifest, api, namespace):
    data = {"text": "go \U0001f680 \xe9 \u4e2d \x7f\x85\u2028\ufeff \\ud83d"}
    assert [actions(manifest(obj("ConfigMap", "c", data=data))) for _ in range(2)] == [["created"], ["unchanged"]]
    assert api("GET", f"/api/v1/namespaces/{namespace}/configmaps/c")["data"] == data


def test_the_life_of_an_object_with_check_mode_and_diff(manifest):
    first, second = obj("ConfigMap", "c", data={"a": "1", "b": "2"}), obj("ConfigMap", "c", data={"a": "3"})
    assert actions(manifest(first, check_mode=True)) == actions(manifest(first)) == ["created"]
    assert manifest(first)["changed"] is False
    predicted = manifest(second, check_mode=True, diff=True)
    assert "b: '2'" in predicted["diff"][0]["before"]
    assert "b: '2'" not in predicted["diff"][0]["after"]
    done = manifest(second, diff=True)
    assert (done["diff"], done["resources"][0]["object"]["data"]) == (predicted["diff"], {"a": "3"})
    assert actions(manifest(first, state="absent", check_mode=True)) == ["deleted"]
    assert actions(manifest(first, state="absent", wait=True)) == ["deleted"]
    assert manifest(first, state="absent")["changed"] is False


@pytest.mark.parametrize("new_namespace", [False, True])
def test_one_bad_object_stops_all(manifest, namespace, new_namespace):
    name = f"{namespace}-new" if new_namespace else namespace
    good = [obj("ConfigMap", "good"), *([obj("Namespace", name)] if new_namespace else [])]
    assert ".dtaa" in manifest([*good, obj("ConfigMap", "bad", dtaa={})], namespace=name)["msg"]
    assert "no kind Gadget in v1" in manifest([*good, obj("Gadget", "g")], namespace=name)["msg"]
    assert "defined twice" in manifest(good * 2, namespace=name)["msg"]
    assert set(actions(manifest(good, namespace=name))) == {"created"}


def test_a_custom_resource_comes_with_its_crd(manifest):
    assert actions(manifest(CRD, check_mode=True)) == actions(manifest(CRD, wait=True)) == ["created", "created"]
    assert manifest(CRD, wait=True)["changed"] is False
    assert actions(manifest(CRD, state="absent", wait=True)) == ["deleted", "deleted"]


def test_another_managers_field_is_taken_only_by_force(manifest):
    manifest(obj("ConfigMap", "c", data={"a": "theirs"}), field_manager="helm")
    ours = obj("ConfigMap", "c", data={"a": "ours"})
    assert 'conflict with "helm"' in manifest(ours)["msg"]
    assert actions(manifest(ours, force_conflicts=True)) == ["updated"]


def test_waiting_for_a_rollout_and_for_its_pods_to_go(manifest, api, namespace):
    assert actions(manifest(deployment(0), wait=True, timeout=60)) == ["created"]
    late = manifest(deployment(2), wait=True, timeout=3)
    assert f"Deployment {namespace}/d: 0 of 2 pods are ready" in late["msg"]
    assert late["changed"]
    assert actions(manifest(deployment(2), state="absent", wait=True)) == ["deleted"]
    assert api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"] == []


def test_a_deletion_that_hangs_names_the_finalizer(manifest):
    held = obj("ConfigMap", "c", metadata={"name": "c", "finalizers": ["example.com/hold"]})
    manifest(held)
    assert "held by example.com/hold" in manifest(held, state="absent", wait=True, timeout=1)["msg"]


def test_secrets_change_without_being_shown(manifest):
    manifest(obj("Secret", "s", stringData={"a": "hunter2", "b": "x", "c": "x"}))
    changed = manifest(obj("Secret", "s", stringData={"a": "hunter3", "b": "x"}), diff=True)
    assert "a: (hidden, changed)\n  b: (hidden)\nkind" in changed["diff"][0]["after"]
    assert not any(text in str(changed) for text in ("hunter", "aHVudGVy"))
    assert "12345" not in manifest(obj("Secret", "s", stringData={"pin": 12345}))["msg"]


def test_from_a_playbook_in_the_controller_and_as_a_module(plane, namespace, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/secret.yml").write_text(
        "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {t: '{{ 1 + 1 }}'}}, stringData: {k: hunter2}}"
    )
    play = f"""
module_defaults:
  group/scalebench.kube.k8s:
    namespace: {namespace}
    ca_cert: {plane.ca_cert}
    api_key: "{{{{ lookup('env', 'T') }}}}"
environment: {{K8S_AUTH_HOST: "{plane.server}"}}
tasks:
  - scalebench.kube.manifest: {{src: secret.yml}}
    register: first
  - scalebench.kube.manifest: {{src: secret.yml}}
    async: 60
    poll: 1
    register: second
  - assert:
      that: [first is changed, second is not changed, "first.resources[0].object.metadata.annotations.t != '2'"]
"""
    code, output = run_tasks(play, "-vvvv", "--diff", cwd=tmp_path, env={"T": plane.token})
    assert code == 0, output
    assert not any(secret in output for secret in (plane.token, "hunter2", "aHVudGVyMg"))
