"""hpa_tune and a report's advice, held against further runs of the model cluster."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.modules import hpa_report, hpa_tune

from tests.support.modules import call
from tests.support.played_runs import lines_of, stored
from tests.support.records import store

CLIMB = ((60, 4), (90, 8), (90, 13), (90, 20), (90, 30), (180, 4))


@pytest.fixture(scope="module")
def step(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("runs") / "step", target=40, windows=(0, 300))


def tune(run, **options):
    return call(hpa_tune.MODULE, runs=[str(run)], **{"candidates": 150} | options)["tuning"]


def test_the_recommendation_meets_the_objective_for_less_when_it_is_played(step):
    stages = [{"duration": seconds, "rate": rate} for seconds, rate in CLIMB]
    found = tune(step, stages=stages, allowed_outside=30, vary=["target", "min_replicas", "windows"])
    spec = found["recommendation"]["hpa_spec"]
    settings = {
        "target": spec["metrics"][0]["resource"]["target"]["averageUtilization"],
        "least": spec["minReplicas"],
        "windows": tuple(spec["behavior"][key]["stabilizationWindowSeconds"] for key in ("scaleUp", "scaleDown")),
    }
    tuned = [summarise(Timeline(Record(lines_of(stages=CLIMB, seed=seed, **settings)))) for seed in range(3)]
    current = summarise(Timeline(Record(lines_of(stages=CLIMB, target=40, windows=(0, 300)))))

    assert all(run["outside_objective_s"] <= 30 for run in tuned)
    assert all(run["pod_seconds"] < 0.75 * current["pod_seconds"] for run in tuned)
    assert found["saving"] > 0.1
    assert found["patch"]["spec"].keys() <= {"metrics", "minReplicas", "behavior"}
    assert found["current"]["hpa_spec"] | found["patch"]["spec"] == spec


def test_the_candidates_hold_the_current_settings_and_a_front(step):
    candidates = tune(step)["candidates"]
    front = [each for each in candidates if each["on_front"]]

    assert len(candidates) == 150
    assert [each["change"] for each in candidates].count({}) == 1
    for each in candidates:
        assert any(
            best["cost"] <= each["cost"] and best["outside_objective_s"] <= each["outside_objective_s"]
            for best in front
        )
    assert 1 < len(front) < 30


def test_a_step_that_no_hpa_can_follow_needs_pods_at_rest(step):
    found = tune(step)
    assert found["current"]["meets_objective"] is False
    assert found["recommendation"]["change"]["min_replicas"] in (2, 3)
    assert found["recommendation"]["prediction"]["outside_objective_s"]["median"] == 0


def test_limits_hold(step):
    limits = {"min_replicas": 4, "max_replicas": 6, "target_cpu": 60, "scale_down_window": 120}
    spec = tune(step, limits=limits)["recommendation"]["hpa_spec"]

    assert (spec["minReplicas"], spec["maxReplicas"]) == (4, 6)
    assert spec["metrics"][0]["resource"]["target"]["averageUtilization"] <= 60
    assert spec["behavior"]["scaleDown"]["stabilizationWindowSeconds"] >= 120


def test_the_current_settings_stay_if_nothing_is_clearly_cheaper(step):
    found = tune(step, stages=[{"duration": 120, "rate": 1}])
    assert (found["recommendation"]["change"], found["saving"], found["patch"]) == ({}, 0, {"spec": {}})


def test_the_request_is_varied_only_when_asked(step):
    found = tune(step, stages=[{"duration": 120, "rate": 1}], vary=["cpu_request"])
    assert found["recommendation"]["differences"] == ["CPU request: 200m to 100m"]


def test_if_nothing_meets_the_objective_it_says_what_would(step):
    found = tune(step, vary=["target"])
    assert (found["recommendation"], found["patch"]) == (None, None)
    assert "More pods at rest would meet it. Minimum replicas: 1 to " in found["advice"][1]


def test_a_slow_start_is_named_as_the_cause(tmp_path):
    run = stored(tmp_path / "run", stages=((20, 3), (260, 19), (60, 4)), slowest_start=60, timeout=120)
    advice = tune(run, vary=["target"], allowed_outside=110)["advice"]
    assert any(each.startswith("A faster start would meet it") for each in advice), advice


def test_an_objective_below_the_services_own_latency_is_named(step):
    assert "Make the service faster" in tune(step, objective_latency_ms=30)["advice"][1]


def test_a_finding_says_what_to_change_and_predicts_its_effect(tmp_path):
    run = stored(tmp_path / "run")
    result = call(hpa_report.MODULE, run_dir=str(run))
    (advice,) = (each["advice"] for each in result["summary"]["findings"] if each["kind"] == "outside_objective")

    assert advice.startswith("Minimum replicas: 1 to ")
    assert "Predicted: 0 s" in advice
    for text in ((run / "report.html").read_text(), "\n".join(result["table"])):
        assert advice in text


def test_a_limit_that_did_no_harm_is_left_alone(tmp_path):
    lines = lines_of(stages=((20, 3), (160, 12), (60, 4)), target=20, least=3, most=4)
    for line in lines:
        if line["type"] == "hpa" and line["desired"] == 4:
            line["conditions"] = {"ScalingLimited": {"status": "True", "reason": "TooManyReplicas", "message": ""}}
    found = call(hpa_report.MODULE, run_dir=str(store(tmp_path, lines)))["summary"]
    (advice,) = (each["advice"] for each in found["findings"] if each["kind"] == "at_max_replicas")
    assert (found["outside_objective_s"], advice.partition(".")[0]) == (0, "Nothing for this load")


def test_without_a_model_a_finding_has_advice_and_no_figure(tmp_path):
    result = call(hpa_report.MODULE, run_dir=str(stored(tmp_path / "run", stages=((60, 2), (60, 4)))))
    (advice,) = (each["advice"] for each in result["summary"]["findings"] if each["kind"] == "never_scaled")
    assert advice.startswith("If pods were needed, lower the HPA's target")
