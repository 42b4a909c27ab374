"""The steps that bring up a cluster on Google and watch its operations. Google is the stand-in, without Kubernetes."""

import importlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import RecordWriter
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps import (
    cluster,
    cluster_role,
    measurement,
    results,
    verdict,
)
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError, ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._google import run_labels
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support import gke
from tests.support.backed_google import left
from tests.support.google import errors
from tests.support.modules import call
from tests.support.plans import Play

GKE = {"provider": "gke", "location": gke.ZONE, "run_id": "r", "owner": "ann", "cluster_name": "c1"}


@pytest.fixture(autouse=True)
def _at_home(google, fast_clock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


class Running(Play):
    """Calls the real modules, but for the wait for DNS."""

    check_mode = False

    def __init__(self, variables=None, **settings):
        super().__init__(variables, **GKE | settings)
        self.steps, self.results, self.said = {"plan": {"plan": asdict(make_plan(self))}, "run": 0}, {}, []
        self.context = Context(self, Task(show=self.said.append), {})

    def registered(self, name):
        return self.steps.get(name.removeprefix("_hpa_bench_"))

    def call(self, module, options, dry_run=False):
        if module == "job_wait":
            return {"elapsed": 1}
        if module == "hpa_measure":
            return self.measure()
        found = importlib.import_module(f"ansible_collections.scalebench.kube.plugins.modules.{module}").MODULE
        given = {key: value for key, value in options.items() if value is not None}
        result = self.results[module] = call(found, check_mode=dry_run or self.check_mode, **given)
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def start(self):
        self.steps["reservation"] = cluster.reserve_cluster(self.context)
        self.steps["cluster"] = cluster.start_cluster(self.context)
        return self.steps["cluster"]["cluster"]


def keep_a_zonal_cluster():
    gke.cluster(labels=run_labels.of("old", "ann", "c1"), service_account="auto", machine_type="n4-standard-2")


def test_a_zone_gets_a_regional_control_plane_and_all_the_nodes(google):
    metadata = Running(gke_options={"node_pools": [{"name": "more"}]}).start()["metadata"]
    made = google.container.cluster("c1")
    assert made["location"] == gke.REGION
    assert [pool["locations"] for pool in made["nodePools"]] == [[gke.ZONE]] * 3
    expected = {"zone": gke.ZONE, "control_plane": "regional", "max_size": 50, "disks_labelled": "at_teardown"}
    assert {key: metadata[f"container_cluster_{key}"] for key in expected} == expected
    assert metadata["load_bypasses_balancer"] is True
    assert not Running(run_id="later").start()["created"]


def test_a_kept_zonal_cluster_is_used_by_a_run_that_names_it(google):
    keep_a_zonal_cluster()
    found = Running().start()
    assert (found["created"], found["metadata"]["container_cluster_control_plane"]) == (False, "zonal")
    assert google.container.cluster("c1")["location"] == gke.ZONE


def test_anothers_regional_cluster_is_refused(google):
    gke.cluster(location=gke.REGION)
    with pytest.raises(InputError, match="no run of this owner"):
        Running().start()


@pytest.mark.parametrize(("kept", "location"), [(False, gke.ZONE), (True, gke.REGION)])
def test_the_role_cluster_stays_zonal_unless_a_benchmark_kept_the_cluster(google, kept, location):
    if kept:
        Running().start()
    variables = {f"cluster_{key}": value for key, value in (GKE | {"name": "c1", "state": "present"}).items()}
    cluster_role.manage_cluster(Running(variables).context)
    assert google.container.cluster("c1")["location"] == location


def test_the_role_cluster_asks_for_no_check_in_check_mode(google):
    variables = {f"cluster_{key}": value for key, value in (GKE | {"state": "present"}).items()}
    play = Running(variables)
    play.check_mode = True
    cluster_role.manage_cluster(play.context)
    assert "gke_preflight" not in play.results


def test_nothing_is_made_in_a_project_that_is_not_ready_unless_the_check_is_off(google):
    google.quotas.limits["IN_USE_ADDRESSES"] = 4
    play = Running(build_image=True)
    with pytest.raises(ModuleFailedError, match="needs 5 to start, and up to 52 at its peak") as refusal:
        play.start()
    assert "set hpa_bench_preflight to false" in str(refusal.value)
    assert (left(google), play.context.cluster.created) == ([], False)
    assert Running(preflight=False).start()["created"]


@pytest.mark.parametrize(
    ("settings", "nodes"),
    [
        ({"size": "small"}, (4, 4)),
        ({"location": gke.REGION, "load_from": "controller"}, (9, 150)),
        ({"sweep": {"max_replicas": [10, 20]}}, (4, 21)),
    ],
)
def test_the_check_knows_the_peak_of_the_largest_run(settings, nodes):
    play = Running(**settings)
    play.start()
    [row] = [each for each in play.results["gke_preflight"]["quotas"] if each["metric"] == "INSTANCES"]
    assert (row["start"], row["peak"]) == nodes


def test_the_build_runs_as_the_account_that_is_named(google):
    account = "builder@proj.iam.gserviceaccount.com"
    Running(build_image=True, build_service_account=account).start()
    assert google.calls("*.builds.create")[0].body["serviceAccount"] == f"projects/proj/serviceAccounts/{account}"
    with pytest.raises(InputError, match="nothing is built"):
        Running(build_service_account=account)
    with pytest.raises(InputError, match="takes a service account's address"):
        Running(build_image=True, build_service_account="builder")


def test_autopilot_is_monitored_as_perfkitbenchmarker_does(google):
    Running(provider="autopilot").start()
    components = google.container.cluster("c1")["monitoringConfig"]["componentConfig"]["enableComponents"]
    assert components == ["SYSTEM_COMPONENTS", "APISERVER", "SCHEDULER", "CONTROLLER_MANAGER"]


def measured(google, play):
    """Writes the record of a run of 100 s that begins in a minute."""
    play.start()
    play.steps |= {
        "checks": {"workloads": [dict.fromkeys(("namespace", "hpa", "service", "port"))]},
        "deploy": {"identity": {}},
    }
    play.measure = lambda: {"record": "written below"}
    start = google.now() + 60
    folder = Path(play.context.run.run_dir)
    lines = [{"type": "run", "at": start - 9000, "format": 1}, {"type": "load_start", "at": start}]
    RecordWriter(folder, new=True).write(*lines, {"type": "end", "at": start + 100})
    return folder / "cluster_operations.json"


@pytest.mark.parametrize("zonal", [False, True])
@pytest.mark.parametrize(
    ("begins", "lasts", "named"), [(0, 10, False), (0, 90, True), (90, 9000, True), (300, 10, False)]
)
def test_an_operation_that_overlaps_the_load_is_named_and_kept(google, zonal, begins, lasts, named):
    if zonal:
        keep_a_zonal_cluster()
    play = Running()
    path = measured(google, play)
    google.advance(begins)
    google.container.seconds["UPGRADE_MASTER"] = lasts
    name = google.container.start("UPGRADE_MASTER", google.container.cluster("c1"))["name"]
    google.advance(200)
    measurement.measure(play.context)
    with suppress(ScalebenchError):  # Without a report, it does not pass.
        verdict.verdict(play.context)
    assert sum(f"UPGRADE_MASTER {name}" in line for line in play.said) == (2 if named else 0)
    kept = json.loads(path.read_text()) if path.exists() else []
    assert [each["name"] for each in kept] == ([name] if named else [])
    assert results.artifacts(play.context)["artifacts"]["scalebench_cluster_operations"].get("r", []) == kept


def test_an_operation_is_named_when_the_measurement_fails(google):
    def fail():
        raise ModuleFailedError({"msg": "The API server is gone."})

    play = Running()
    measured(google, play)
    google.container.seconds["RESIZE_CLUSTER"] = 9000
    google.container.start("RESIZE_CLUSTER", google.container.cluster("c1"))
    play.measure = fail
    with pytest.raises(ModuleFailedError, match="is gone"):
        measurement.measure(play.context)
    assert "RESIZE_CLUSTER" in play.said[0]
    google.storage.buckets["kept"] = {"name": "kept"}
    play.call("hpa_upload", {"run_dir": play.context.run.run_dir, "bucket": "kept"})
    assert ("kept", "r/cluster_operations.json") in google.storage.objects


def test_operations_that_cannot_be_listed_do_not_fail_the_run(google):
    play = Running()
    measured(google, play)
    google.fail("*.operations.list", errors.PERMISSION)
    measurement.measure(play.context)
    assert "Could not tell" in play.said[0]
