from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage, stages_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.disruption import check_drains, victims
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.manifests import check_job
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import Play, plan

LOAD = {"duration": 10, "rate": 5}


def test_a_single_run_keeps_its_folder_and_starts_at_once():
    (run,) = plan(run_id="one")["runs"]
    assert (run["run_id"], Path(run["run_dir"]).parts[-2:], run["start_delay"]) == ("one", ("results", "one"), 0)


def test_each_repeat_goes_through_all_variants_at_some_point_of_the_cycle():
    runs = plan(run_id="s", repeats=3, sweep={"hpa_bench_target_cpu": [50, 90], "profile": "quick, spike"})["runs"]
    variants = [(50, 140), (50, 300), (90, 140), (90, 300)]
    assert [(run["target_cpu"], sum(stage["duration"] for stage in run["stages"])) for run in runs] == variants * 3
    assert Path(runs[4]["run_dir"]).parts[-2:] == ("s", "s-05")
    assert (runs[4]["repeat"], runs[4]["variant"]) == (2, {"target_cpu": 50, "profile": "quick"})
    delays = {run["start_delay"] for run in runs}
    assert len(delays) > 1
    assert 0 <= min(delays) <= max(delays) <= 15


def test_a_sweep_can_vary_what_a_template_reads():
    Path("app.yml.j2").write_text("replicas: {{ floor | int }} # ceiling\n")
    runs = plan(manifests=["app.yml.j2"], sweep={"floor": [1, 2]})["runs"]
    assert [run["template_variables"] for run in runs] == [{"floor": 1}, {"floor": 2}]
    with pytest.raises(InputError, match="no template of yours uses it"):
        plan(manifests=["app.yml.j2"], sweep={"ceiling": [1, 2]})


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sweep": {"target_cpus": [1, 2]}}, "Did you mean target_cpu"),
        ({"sweep": {"local_nodes": [1, 2]}}, "cannot vary local_nodes"),
        ({"sweep": {"target_cpu": 50}}, "needs a list"),
        ({"sweep": {"target_cpu": [50, "50"]}}, "twice"),
        ({"sweep": {"max_replicas": [4, 1]}}, "nothing to scale"),
        ({"sweep": {"fib_n": list(range(30))}, "repeats": 10}, "300 runs"),
        ({"repeats": 0}, "from 1 to 200"),
        ({"repeats": 2, "run_id": "x" * 63}, "too long"),
        ({"objective_percentile": 0.95}, "hpa_bench_objective_percentile must be from 1 to 100"),
        ({"pod_capacity": 0}, "hpa_bench_pod_capacity"),
        ({"thresholds": [{"figure": "decision_s", "max_increase": 5}]}, "needs hpa_bench_baseline"),
        ({"max_unavailable": "half"}, "such as 25%"),
        ({"job": "nowhere.yml"}, "not a file"),
        ({"stages": [LOAD | {"drain": True}]}, "hpa_bench_local_nodes"),
        ({"stages": [LOAD | {"evict": 0.5}]}, "such as 50%"),
        ({"stages": [LOAD | {"evict": "150%"}]}, "to 100"),
        ({"stages": [LOAD | {"drain": 1}]}, "true or the name"),
        ({"stages": [LOAD | {"drain": "n1", "evict": 1}]}, "both"),
    ],
)
def test_what_cannot_work_is_refused_before_any_run(given, message):
    with pytest.raises(InputError, match=message):
        plan(**given)


def test_the_built_in_workload_has_a_budget_only_where_pods_are_evicted():
    assert plan()["max_unavailable"] is None
    assert plan(stages=[LOAD | {"evict": 1}])["max_unavailable"] == 1
    assert plan(stages=[LOAD | {"evict": 1}], max_unavailable="25 %")["max_unavailable"] == "25%"


def test_a_stage_as_typed_reads_again_as_written_out():
    typed = [LOAD | each for each in ({"evict": "50 %"}, {"evict": "2"}, {"drain": "Yes"}, {"drain": False})]
    stages = stages_of(typed, None)
    assert [(stage.evict, stage.drain) for stage in stages] == [("50%", None), (2, None), (None, True), (None, None)]
    assert stages_of([stage.as_data() for stage in stages], None) == stages


def test_which_pods_a_stage_disrupts():
    def pod(name, node, ready="True"):
        status = {"conditions": [{"type": "Ready", "status": ready}]}
        return {"metadata": {"name": name}, "spec": {"nodeName": node}, "status": status}

    def chosen(**stage):
        pods = [pod("a", "n1"), pod("b", "n2", "False"), pod("c", "n2"), pod("d", "n2"), pod("e", None, "False")]
        node, found = victims(Stage(1, **stage), pods)
        return node, "".join(each["metadata"]["name"] for each in found)

    assert [chosen(drain=True), chosen(drain="n1")] == [("n2", "bcd"), ("n1", "a")]
    assert [chosen(evict="50%"), chosen(evict=9)] == [(None, "ac"), (None, "acd")]
    with pytest.raises(InputError, match="Stage 1 drains n9"):
        check_drains([Stage(1, drain="n9")], [])


def test_a_job_outside_the_runs_namespace_is_refused():
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "seed-", "namespace": "shop"}}
    check_job(job, None, "shop")
    with pytest.raises(InputError, match="the run's is fib"):
        check_job(job, None, "fib")


def test_the_nodes_metadata_is_no_setting_of_a_run():
    options = {"metadata": {"token": "hunter2"}, "node_pools": [{"name": "a", "metadata": {"key": "hunter2"}}]}
    found = plan(provider="gke", location="us-central1-a", owner="ci", gke_options=options)
    assert "hunter2" not in str(found)
    used = make_plan(Play(provider="gke", location="us-central1-a", gke_options=options)).settings.provider
    assert used.cluster_options["metadata"] == {"token": "hunter2"}
