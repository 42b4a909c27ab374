"""Between the runs of a series: its progress, what is resumed, and when the pods are kept."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity, manifests, public, resume
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps import measurement, progress, reuse
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.plans import Play
from tests.support.records import line, node, pod, target
from tests.support.series import cycle, keep

SWEEP = {"sweep": {"target_cpu": [50, 70]}, "repeats": 2, "stages": [{"duration": 100, "rate": 5}]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reading(at, percent):
    cpu = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": percent}}}
    return line("hpa", at, uid="h", metrics=[cpu], conditions={})


def back_at_the_start(*more):
    return cycle(10, target(80, 1), reading(90, 5), *more)


class Series(Play):
    def __init__(self, **settings):
        super().__init__(provider="existing", run_id="s", **SWEEP | settings)
        self.plan, self.said, self.calls, self.refuses = make_plan(self), [], [], None
        names = {"namespace": "fib", "hpa": "fib", "service": "fib", "port": None}
        planned = {"plan": asdict(self.plan), "pending": resume.pending(self.plan)}
        self.steps = {"plan": planned, "checks": {"workloads": [names] * len(self.plan.runs)}}

    def registered(self, name):
        return self.steps.get(name.removeprefix("_hpa_bench_"))

    def call(self, module, options):
        self.calls.append((module, options.get("state", "present")))
        if module == self.refuses:
            raise ModuleFailedError({"msg": "It is forbidden."})
        return {}

    def at(self, index):
        self.steps["run"] = index
        return Context(self, Task(show=self.said.append), {})

    def deploy(self, index):
        """The HPA's name, and the modules that were called."""
        self.calls = []
        self.steps["deploy"] = measurement.deploy(self.at(index))
        return self.steps["deploy"]["deployed"]["hpa"], self.calls

    def store(self, index, lines):
        run = self.plan.runs[index]
        lines[0]["settings"] = public.of_run(self.plan, run)
        lines[0]["identity"] = identity.of_deployed(self.plan.variants[run.variant])
        keep(Path(run.run_dir), json.loads(json.dumps(lines)))


def test_the_estimate_follows_the_pace_so_far():
    series = Series()
    assert progress.outlook(series.plan, [0, 1, 2, 3]).startswith("4 runs, with 7 min of load: about 10 min")
    context = series.at(2)
    progress.announce_run(context, context.task.clock.now() - 2 * 300)
    assert series.said == ["Run 3 of 4: s-3 target_cpu=50. About 10 min left."]


def test_each_result_is_shown_as_it_comes():
    series = Series()
    series.store(1, cycle(12))
    progress.announce_result(series.at(1))
    assert series.said[0].startswith("Run 2 of 4: Within the objective")
    assert "HPA decides: 12" in series.said[0]


def test_a_resumed_series_measures_only_what_has_no_valid_record():
    first = Series()
    first.store(0, cycle())
    first.store(1, cycle()[:40])
    first.store(2, cycle())
    with pytest.raises(InputError, match="hpa_bench_resume=true"):
        Series()

    again = Series(resume=True)
    assert again.steps["plan"]["pending"] == [1, 3]
    assert progress.outlook(again.plan, [1, 3]).startswith("Resuming with 2 of 4 runs left, with 3 min of load")
    assert again.deploy(1) == ("fib", [("hpa_workload", "absent"), ("hpa_workload", "present")])
    assert [path.name for path in Path("results/s/s-2").iterdir()] == ["record.before-resume.ndjson"]


def test_a_run_that_thresholds_cannot_judge_is_measured_again():
    Series().store(0, cycle(10, target(70, 5) | {"scaled_by": "kubectl"}))
    assert Series(resume=True).steps["plan"]["pending"] == [1, 2, 3]
    assert Series(resume=True, thresholds=[{"figure": "error_rate", "max": 0}]).steps["plan"]["pending"] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"fib_n": 20}, "another fib_n"),
        ({"stages": [{"duration": 9, "rate": 5}]}, "another stages"),
        ({"sweep": {"target_cpu": [70, 50]}}, "another sweep"),
        ({"repeats": 1}, "s-3 is no run of this sweep"),
    ],
)
def test_a_series_is_not_resumed_with_other_settings(other, message):
    Series().store(2, cycle())
    with pytest.raises(InputError, match=message):
        Series(resume=True, **other)


REPLACED = [("manifest", "absent"), ("hpa_workload", "present")]
REDEPLOYED = [("hpa_workload", "absent"), ("hpa_workload", "present")]


def test_a_sweep_of_the_hpa_keeps_the_pods_and_takes_turns_at_two_names():
    series, deployed = Series(), []
    for index in range(3):
        deployed.append(series.deploy(index))
        series.store(index, back_at_the_start())
    assert deployed == [("fib", [("hpa_workload", "present")]), ("fib-alt", REPLACED), ("fib", REPLACED)]


@pytest.mark.parametrize("settings", [{"sweep": {"fib_n": [20, 22]}}, {"reuse_workload": False}])
def test_other_pods_or_the_users_wish_mean_a_new_namespace(settings):
    series = Series(**settings)
    series.deploy(0)
    series.store(0, back_at_the_start())
    assert series.deploy(1) == ("fib", REDEPLOYED)


def test_so_does_an_autoscaler_that_is_no_hpa():
    Path("app.yml").write_text("{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: fib}}")
    rendered = manifests.Manifests([], ["app.yml"], None, None, [], [], None)
    coming = reuse.Deployed(
        run_dir="results/s/s-1", namespace="fib", hpa="fib", others=reuse.digest_without_hpa(rendered, "fib")
    )
    series = Series()
    series.store(0, back_at_the_start())
    series.steps["deploy"] = {"deployed": coming}
    assert (reuse.make_room(series.at(1), coming), series.calls) == ("fib", [("hpa_workload", "absent")])


def test_so_does_a_missing_permission_to_replace_the_hpa():
    series = Series()
    series.deploy(0)
    series.store(0, back_at_the_start())
    series.refuses = "manifest"
    assert series.deploy(1) == ("fib", [("manifest", "absent"), *REDEPLOYED])


@pytest.mark.parametrize(
    "trace", [target(95, 2), target(95, 1, ready=0), reading(95, 60), pod(95, "old", restarts=1), node(30, "n2")]
)
def test_a_load_that_left_a_trace_is_not_built_on(tmp_path, trace):
    assert not reuse.ended_as_it_began(Record.read(keep(tmp_path / "run", back_at_the_start(trace))))
