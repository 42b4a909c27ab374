"""Which runs hpa_tune.yml makes. The records are made up, and the search gives prepared results."""

from dataclasses import asdict
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.tuning import choose_next_run
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.plans import Play
from tests.support.series import keep
from tests.support.tuning import CHANGE, tuning
from tests.support.variants import PRICES, variant_run

DEPLOYED = {"deployed": "shop/web"}
FEW_PODS = {"min_replicas": 1, "max_replicas": 2}
NO_FIT = {"failed": True, "fits": False, "msg": "No pod was loaded enough.", "helpful_run": {"change": FEW_PODS}}


class Tuned(Play):
    """Plays the role's loop. `misses` are the indexes of the runs that leave the objective."""

    def __init__(self, tmp_path, searches, misses=(), **settings):
        super().__init__(provider="existing", results_dir=str(tmp_path), **settings)
        self.searches, self.fitted, self.settings = list(searches), [], []
        plan = make_plan(self, is_tuning=True)
        names = {"workloads": [{"namespace": "shop", "hpa": "web"}]}
        self.steps = {"plan": {"plan": asdict(plan)}, "checks": names, "deploy": {"first_began": 0}}
        for index, run in enumerate(plan.runs):
            self.steps["run"] = index
            if index == 0 or index < len(self.steps["choice"]["planned"]):
                variant = Context(self, Task(), {}).variant
                self.settings.append(variant.settings.built_in)
                outside = 9 if index in misses else 0
                keep(Path(run.run_dir), variant_run(200 if variant.swept else 900, outside, prices=PRICES))
            self.steps["choice"] = choose_next_run(Context(self, Task(), {}))
        self.purposes = " ".join(each["purpose"] for each in self.steps["choice"]["planned"])
        self.outcome = self.steps["choice"]["answer"]["outcome"]

    def registered(self, name):
        return self.steps.get(name.removeprefix("_hpa_bench_"))

    def call(self, module, options):
        self.validate(module, {key: value for key, value in options.items() if value is not None}, module)
        self.fitted.append(len(options["runs"]))
        found = self.searches.pop(0)
        if found.get("failed"):
            raise ModuleFailedError(found)
        return {"tuning": found}


def test_both_settings_get_two_runs_and_the_change_goes_over_the_users_own(tmp_path):
    play = Tuned(tmp_path, [tuning()], behavior={"scaleUp": {"selectPolicy": "Min"}}, tune="allowed_outside=0s")
    assert (play.purposes, play.fitted, play.outcome) == ("current recommended current recommended", [1], "proven")
    assert [each.target_cpu for each in play.settings] == [70, 85, 70, 85]
    behavior = play.settings[1].behavior
    assert (behavior["scaleUp"]["selectPolicy"], behavior["scaleDown"]["stabilizationWindowSeconds"]) == ("Min", 15)


def test_a_recommendation_that_misses_is_replaced(tmp_path):
    play = Tuned(tmp_path, [tuning(), tuning({"target_cpu": 75})], misses=[1])
    assert ([each.target_cpu for each in play.settings], play.fitted) == ([70, 85, 75, 70], [1, 2])
    assert play.outcome == "proven"


def test_a_miss_in_the_last_run_stands(tmp_path):
    assert Tuned(tmp_path, [tuning()], misses=[3]).outcome == "missed"


def test_a_probe_lets_the_model_fit(tmp_path):
    play = Tuned(tmp_path, [NO_FIT, tuning()])
    assert (play.purposes, play.settings[1].max_replicas) == ("current probe recommended current", 2)


def test_no_run_gets_more_load_than_was_asked_for(tmp_path):
    play = Tuned(tmp_path, [NO_FIT | {"helpful_run": {"change": FEW_PODS, "load_factor": 3}}])
    assert (play.purposes, play.outcome) == ("current", "no_fit")


def test_a_deployed_service_is_changed_only_with_the_opt_in_and_never_probed(tmp_path):
    play = Tuned(tmp_path / "a", [tuning()], **DEPLOYED)
    assert (play.purposes, play.outcome, play.settings[0].hpa_change.as_data()) == ("current", "unproven", {})
    play = Tuned(tmp_path / "b", [tuning()], **DEPLOYED, allow_hpa_changes=True)
    assert [each.hpa_change.as_data() for each in play.settings] == [{}, CHANGE, {}, CHANGE]
    assert Tuned(tmp_path / "c", [NO_FIT], **DEPLOYED, allow_hpa_changes=True).purposes == "current"


@pytest.mark.parametrize(("change", "purposes"), [({}, "current current"), (None, "current")])
def test_it_stops_when_no_run_would_add_to_the_answer(tmp_path, change, purposes):
    assert Tuned(tmp_path, [tuning(change)]).purposes == purposes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sweep": {"target_cpu": [50, 70]}}, "chooses the variants itself"),
        ({"resume": True, "run_id": "r"}, "cannot resume"),
        (DEPLOYED | {"tune": {"vary": ["cpu_request"]}}, "changes only the HPA"),
        ({"tune": {"margins": "5%"}}, "Did you mean margin"),
    ],
)
def test_what_cannot_be_tuned_is_refused_before_any_run(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        Tuned(tmp_path, [], **settings)
