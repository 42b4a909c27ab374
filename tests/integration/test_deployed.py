"""A service that is already deployed, on the bare control plane."""

import json
import threading
from pathlib import Path

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import HPAS
from ansible_collections.scalebench.kube.plugins.modules import hpa_deployed, hpa_measure, hpa_workload, manifest

from tests.support.kubelet import MERGE
from tests.support.modules import call
from tests.support.playbook import ROOT, run, start
from tests.support.played import played, workload
from tests.support.rbac import grant, shipped

CHANGE = {"target_cpu": 40, "max_replicas": 9, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}}}


class Shop:
    """The user's service fib, applied on the server's side as Helm 4 and Flux do."""

    def __init__(self, plane, client, namespace, server):
        self.client, self.namespace, self.server = client, namespace, server
        self.admin = {"kubeconfig": str(plane.kubeconfig), "namespace": namespace}
        self.objects = workload(server.server_port)
        self.apply()

    def apply(self):
        result = call(manifest.MODULE, definition=self.objects, **self.admin)
        assert "failed" not in result, result["msg"]

    def __call__(self, **options):
        return call(hpa_deployed.MODULE, **self.admin, **{"hpa": "fib", "run_id": "one", "owner": "me"} | options)

    def measure(self, directory, **options):
        given = {"hpa": "fib", "service": "fib", "deployed": True, "stages": [{"duration": 60, "rate": 30}]}
        return call(hpa_measure.MODULE, **self.admin, run_dir=str(directory), **given | options)

    @property
    def hpa(self):
        found = self.client.once("GET", HPAS.path(self.namespace, "fib"))
        return {"spec": found["spec"], "annotations": found["metadata"].get("annotations")}

    def edit(self, **body):
        self.client.once("PATCH", HPAS.path(self.namespace, "fib"), body=body, content_type=MERGE)

    def settings_with_roles(self, *roles):
        kubeconfig = yaml.safe_load(Path(self.admin["kubeconfig"]).read_text())
        kubeconfig["users"][0]["user"]["as"] = grant(self.client, shipped(*roles))
        return {
            "hpa_bench_provider": "existing",
            "hpa_bench_kubeconfig": kubeconfig,
            "hpa_bench_deployed": f"{self.namespace}/fib",
        }


@pytest.fixture
def shop(plane, client, namespace):
    with played(client, namespace) as server:
        yield Shop(plane, client, namespace, server)


def test_each_change_starts_from_the_original_and_nothing_of_it_is_left(shop):
    original = shop.hpa
    found = shop()
    assert (found["changed"], found["workload"]["service"], found["target"]) == (False, "fib", "Deployment/fib")
    assert "maxReplicas: 9" in shop(hpa_change=CHANGE, check_mode=True, diff=True)["diff"]["after"]
    assert shop.hpa == original

    assert [shop(hpa_change=CHANGE)["changed"] for _ in range(2)] == [True, False]
    assert shop.hpa["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"] == 40
    assert shop(hpa_change={"max_replicas": 5})["hpa_spec"] == original["spec"] | {"maxReplicas": 5}
    assert shop()["hpa_spec"] == original["spec"]
    shop(hpa_change=CHANGE)

    assert shop(state="restored", check_mode=True)["changed"]
    assert [shop(state="restored")["changed"] for _ in range(2)] == [True, False]
    assert shop.hpa == original
    shop.objects[2]["spec"]["maxReplicas"] = 4
    shop.apply()  # A conflict, if we still owned the field.


def test_an_edit_in_between_ends_the_sweep_and_outlives_it(shop):
    original = shop.hpa
    shop(hpa_change=CHANGE)
    shop.edit(spec={"maxReplicas": 30})
    assert "Someone has edited" in shop(hpa_change=CHANGE | {"target_cpu": 60})["msg"]
    assert "Left as it is: spec.maxReplicas" in shop(state="restored")["warnings"][0]
    assert shop.hpa == original | {"spec": original["spec"] | {"maxReplicas": 30}}


def test_another_runs_change_is_neither_measured_nor_undone(shop):
    shop(hpa_change=CHANGE)
    changed = shop.hpa
    assert "changed by the run one of me" in shop(run_id="two")["msg"]
    assert not shop(state="restored", run_id="two")["changed"]
    assert "set hpa_bench_run_id=one" in shop(state="restored", run_id=None, owner="you")["msg"]
    assert shop.hpa == changed


def test_what_cannot_be_measured_or_changed_is_named(shop, api):
    assert "Its HPAs include fib (for Deployment/fib)" in shop(hpa="fbi")["msg"]
    assert "stabilisation" in shop(hpa_change={"behavior": {"scaleUp": {"stabilisation": 1}}})["msg"]
    uid = api("GET", f"/api/v1/namespaces/{shop.namespace}/configmaps/fib")["metadata"]["uid"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "fib", "uid": uid, "controller": True}
    shop.edit(metadata={"ownerReferences": [owner]})
    assert "is controlled by the ConfigMap fib" in shop(hpa_change=CHANGE)["msg"]
    shop.objects[1]["spec"]["replicas"] = 0
    shop.apply()
    assert "is scaled to zero" in shop()["msg"]


def test_own_manifests_are_deployed_with_the_change(plane, api, namespace):
    objects = workload(replicas=0)
    objects[2]["apiVersion"] = "autoscaling/v1"
    given = {"kubeconfig": str(plane.kubeconfig), "namespace": f"{namespace}-own", "run_id": namespace}
    assert "failed" not in call(hpa_workload.MODULE, definition=objects, hpa_change=CHANGE, **given)
    spec = api("GET", HPAS.path(given["namespace"], "fib"))["spec"]
    assert (spec["maxReplicas"], spec["behavior"]["scaleDown"]["stabilizationWindowSeconds"]) == (9, 0)
    assert spec["metrics"][0]["resource"]["target"]["averageUtilization"] == 40
    api("DELETE", f"/api/v1/namespaces/{given['namespace']}")


def test_an_answer_that_will_never_be_good_ends_the_wait_after_one_probe(shop, tmp_path):
    assert "answers 302, a redirect. Redirects are not followed" in shop.measure(tmp_path, path="/moved")["msg"]
    assert len(shop.server.seen) == 1


def test_the_guard_stops_the_load_and_the_record_is_kept(shop, tmp_path):
    def refuse_all(line):
        if "Sending load" in line:
            threading.Thread(target=lambda: (shop.server.shutdown(), shop.server.server_close())).start()

    result = shop.measure(tmp_path, guard_error_rate="20%", show=refuse_all)
    assert (result["failed"], result["guard_tripped"]) == (True, True)
    *_, guard, end = lines = [json.loads(each) for each in (tmp_path / "record.ndjson").read_text().splitlines()]
    assert guard["text"] == end["error"] == result["msg"]
    assert 1 <= sum(line["type"] == "load" for line in lines) <= 10


def test_a_change_that_is_undone_ends_the_measurement(shop, tmp_path):
    wanted = shop(hpa_change=CHANGE)["hpa_spec"]
    shop.edit(spec={"maxReplicas": 3})
    assert "no longer has the settings" in shop.measure(tmp_path, hpa_spec=wanted)["msg"]


def test_one_command_measures_it_with_only_the_read_only_role(shop, tmp_path):
    original = shop.hpa
    variables = shop.settings_with_roles("hpa-measure") | {
        "hpa_bench_stages": [{"duration": 1, "rate": 5}, {"duration": 1, "rate": 2}],
        "hpa_bench_run_id": "read-only",
    }
    code, output = run(ROOT / "hpa_bench.yml", f"-e@{ROOT}/examples/deployed.yml", variables=variables, cwd=tmp_path)

    assert code == 0 or "was too busy" in output, output
    assert "forbidden" not in output
    assert "Found Deployment/fib in" in output
    assert "scale-down window is 300 s" in output.partition("Sending load")[0]
    assert json.loads((tmp_path / "results/read-only/summary.json").read_text())["requests"]["ok"] > 0
    assert shop.hpa == original


def test_a_teardown_puts_the_hpa_back_after_a_kill(shop, tmp_path):
    original = shop.hpa
    variables = shop.settings_with_roles("hpa-measure", "hpa-change")
    sweep = {"hpa_bench_allow_hpa_changes": True, "hpa_bench_sweep": {"target_cpu": [40, 60]}}
    with start(ROOT / "hpa_bench.yml", variables=variables | sweep, cwd=tmp_path) as play:
        assert any("Set target_cpu=40" in line for line in play.stdout)
        play.kill()
    assert shop.hpa["spec"] != original["spec"]

    code, output = run(ROOT / "teardown.yml", variables=variables, cwd=tmp_path)
    assert (code, shop.hpa) == (0, original), output
