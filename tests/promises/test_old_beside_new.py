"""A release's stored runs compare with runs that are planned today."""

import json
from pathlib import Path

from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.outline import of_pod_template
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity, manifests, public
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.providers.base import Cluster
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.job import job_of
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_measure

from tests.support.modules import call
from tests.support.plans import Play
from tests.support.records import store

STORED = Path(__file__).parent / "releases/ee5c1dd/results"
LOCAL = {"local_sync_period": "2s", "local_metrics_resolution": 2, "cpu_request": "50m", "max_replicas": 3}
ALONE = {"namespace": "shop", "hpa": "web", "service": "web", "path": "/?keyword=socks"}
ALONE["stages"] = [{"duration": 2, "rate": 1}, {"duration": 14, "rate": 40}]


def measured_today(stored, directory, options, probe_delay=0):
    """What the stored run saw, under the first lines that hpa_measure writes today for these options."""
    header, subject, *rest = map(json.loads, (STORED / stored / "record.ndjson").read_text().splitlines())
    params = Play().validate("hpa_measure", options | {"run_dir": str(directory), "metadata": header["metadata"]}, "")
    container = {"name": "web", "readinessProbe": {"initialDelaySeconds": probe_delay}}
    subject["pod_template"] = of_pod_template({"spec": {"containers": [container]}})
    directory.mkdir(parents=True)
    return store(directory, [job_of(params).header(header["at"]), subject, *rest])


def by_the_role(number, **settings):
    play = Play(**LOCAL | settings)
    plan = make_plan(play)
    variant = plan.variants[number]
    found = identity.of_variant(variant, manifests.render(variant, Cluster(), play), "fib", Cluster(), play)
    options = {"namespace": "fib", "hpa": "fib", "service": "fib", "stages": variant.settings.load.stages}
    options["path"] = variant.settings.request.path
    return options | {"settings": public.of_run(plan, plan.runs[number]), "identity": found}


def compare(tmp_path, *runs, **options):
    result = call(hpa_compare.MODULE, runs=list(map(str, runs)), dest=str(tmp_path / "out"), **options)
    assert "failed" not in result, result["msg"]
    return result["comparison"]


def test_a_run_of_the_built_in_workload_is_a_repeat_of_a_stored_one(tmp_path):
    stages = [{"duration": 2, "rate": 1}, {"duration": 24, "rate": 25}, {"duration": 22, "users": 1}]
    options = by_the_role(0, stages=stages, behavior="scaleDown: {stabilizationWindowSeconds: 0}")
    found = compare(tmp_path, STORED / "plain", measured_today("plain", tmp_path / "new", options))
    assert [len(group["runs"]) for group in found["groups"]] == [2]


def test_each_variant_finds_its_counterpart_in_a_stored_sweep(tmp_path):
    stages = [{"duration": 2, "rate": 1}, {"duration": 16, "rate": 25}]
    for number in (0, 1):
        options = by_the_role(number, stages=stages, local_nodes=2, sweep="target_cpu: [50%, 90%]")
        measured_today(f"sweep/sweep-{number + 1}", tmp_path / f"new/{number}", options)
    thresholds = [{"figure": "pod_seconds", "max_increase": 0}]
    found = compare(tmp_path, tmp_path / "new", baseline=str(STORED / "sweep"), thresholds=thresholds)
    assert [group["compared_with"] for group in found["groups"]] == [None, None, "A", "B"]
    assert list(found["settings"]) == ["target_cpu", "hpa_spec.metrics"]


def test_a_stored_run_of_ones_own_workload_is_a_baseline_with_a_note(tmp_path):
    new = measured_today("alone", tmp_path / "new", ALONE)
    found = compare(
        tmp_path, new, baseline=str(STORED / "alone"), thresholds=[{"figure": "pod_seconds", "max_increase": 0}]
    )
    assert not any(name.startswith("pod_template") for name in found["settings"])
    assert any("The records of A are from an earlier release" in note for note in found["notes"])


def test_new_runs_that_differ_in_a_probe_or_a_hidden_query_are_no_repeats(tmp_path):
    measured_today("alone", tmp_path / "new/1", ALONE)
    measured_today("alone", tmp_path / "new/2", ALONE)
    measured_today("alone", tmp_path / "new/3", ALONE, probe_delay=10)
    measured_today("alone", tmp_path / "new/4", ALONE | {"path": "/?keyword=shoes"})
    found = compare(tmp_path, tmp_path / "new")
    assert [len(group["runs"]) for group in found["groups"]] == [2, 1, 1]
    assert list(found["settings"]) == ["path", "pod_template.containers.web.readinessProbe.initialDelaySeconds"]


def test_a_task_finds_its_stored_work_done():
    assert call(hpa_measure.MODULE, **ALONE, run_dir=str(STORED / "alone"))["changed"] is False
