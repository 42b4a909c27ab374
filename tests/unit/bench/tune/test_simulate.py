"""hpa_simulate, on runs of the model cluster and on those that a release stored."""

from pathlib import Path
from statistics import median

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.modules import hpa_simulate

from tests.support import played_runs
from tests.support.model_cluster.cluster import Cluster, Pod
from tests.support.model_cluster.recording import record_of
from tests.support.model_cluster.scenario import draw
from tests.support.modules import call
from tests.support.played_runs import lines_of, stored
from tests.support.records import store

RELEASED = Path(__file__).parents[3] / "promises/releases/ee5c1dd/results"
LIGHT = ((20, 3), (160, 12), (120, 3))


def simulate(*runs, **options):
    return call(hpa_simulate.MODULE, runs=[str(run) for run in runs], **options)


def as_stages(pairs):
    return [{"duration": seconds, "rate": rate} for seconds, rate in pairs]


@pytest.fixture(scope="module")
def step(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("runs") / "step")


@pytest.mark.parametrize("names_pods", [True, False])
def test_the_fit_finds_what_the_service_was_given(tmp_path, names_pods):
    found = simulate(stored(tmp_path / "run", names_pods=names_pods))["fit"]["parameters"]

    assert found["cpu_per_request_ms"] == pytest.approx(played_runs.CPU_MS, rel=0.06)
    assert found["capacity"] == pytest.approx(played_runs.CAPACITY, rel=0.06)
    assert 2 < found["start_s"] < 14
    assert (found["sync_period_s"], found["metrics_resolution_s"], found["start_up_cores"]) == (15, 15, 0)


@pytest.mark.parametrize(
    ("settings", "change"),
    [
        ({"target": 50}, {"target_cpu": 50}),
        (
            {"least": 2, "windows": (0, 0)},
            {"min_replicas": 2, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}}},
        ),
        ({"most": 3}, {"max_replicas": 3}),
    ],
)
def test_other_settings_and_traffic_are_predicted(step, settings, change):
    load = ((30, 5), (120, 36), (150, 9))
    predicted = simulate(step, change=change, stages=as_stages(load))["prediction"]
    played = [summarise(Timeline(Record(lines_of(stages=load, seed=seed, **settings)))) for seed in range(1, 8)]

    pod_seconds, outside = (median(run[key] for run in played) for key in ("pod_seconds", "outside_objective_s"))
    assert predicted["pod_seconds"]["median"] == pytest.approx(pod_seconds, rel=0.1)
    assert predicted["outside_objective_s"]["median"] == pytest.approx(outside, rel=0.25, abs=15)
    assert predicted["pod_seconds"]["low"] < predicted["pod_seconds"]["median"] < predicted["pod_seconds"]["high"]


def test_the_cost_of_a_month_counts_the_tail_and_the_prices(step):
    def month(window):
        change = {"behavior": {"scaleDown": {"stabilizationWindowSeconds": window}}}
        return simulate(step, change=change, stages=as_stages([(200, 13)]), prices={"core_hour": 2})["prediction"]

    short, long = month(0), month(1800)
    assert short["pod_seconds"]["median"] == pytest.approx(long["pod_seconds"]["median"], rel=0.1)
    # One pod of 0.2 cores all month, and one more for about a fifteenth, or for over half, of each hour.
    assert short["core_hours_per_month"]["median"] == pytest.approx(0.2 * 730 * 1.06, rel=0.03)
    assert long["core_hours_per_month"]["median"] == pytest.approx(0.2 * 730 * 1.56, rel=0.03)
    assert long["money_per_month"]["median"] == pytest.approx(2 * long["core_hours_per_month"]["median"], rel=1e-3)


def test_a_larger_request_takes_fewer_pods(step):
    result = simulate(step, change={"cpu_request": "300m"})
    assert result["prediction"]["peak_replicas"]["median"] < result["current"]["peak_replicas"]["median"]


def test_the_wait_for_nodes_is_fitted(tmp_path, step):
    result = simulate(stored(tmp_path / "run", room=1, shortage="slow_nodes"))

    assert result["fit"]["parameters"]["pods_without_new_nodes"] == 1
    assert 20 <= result["fit"]["parameters"]["node_wait_s"] <= 70
    outside, with_room = (each["prediction"]["outside_objective_s"]["median"] for each in (result, simulate(step)))
    assert outside > with_room + 20


class WarmingUp(Cluster):
    """A pod uses 80m more in its first 40 s of being Ready."""

    def _read_cpu(self, pod):
        super()._read_cpu(pod)
        if pod.running and pod.ready_since is not None:
            pod.reading = (self.now, pod.reading[1] + 0.08 * min(self.now - pod.ready_since, 40))


def test_the_cpu_of_a_start_up_is_told_from_that_of_the_requests(tmp_path):
    found = simulate(stored(tmp_path / "run", cluster=WarmingUp))["fit"]["parameters"]
    assert (found["start_up_cores"], found["start_up_s"]) == pytest.approx((0.08, 40), rel=0.3)
    assert found["cpu_per_request_ms"] == pytest.approx(played_runs.CPU_MS, rel=0.08)


def as_another_metric(lines, kind):
    """The readings become the answers a second over 15 s, 10 s late. At 7 a pod, that decides much as the CPU did."""
    timeline, source = Timeline(Record(lines)), kind.lower()
    for line in lines:
        if line["type"] == "subject":
            target = {"metric": {"name": "rate"}, "target": {"type": "AverageValue", "averageValue": "7"}}
            line["hpa"] |= {"metrics": [{"type": kind, source: target}]}
        if line["type"] == "hpa" and line["metrics"]:
            seconds = [each for each in timeline.record.load if line["at"] - 24.5 < each["at"] <= line["at"] - 9.5]
            if kind == "Pods":
                rate = sum(each["ok"] / timeline.ready.at(each["at"]) for each in seconds) / 15
            else:
                rate = sum(each["ok"] for each in seconds) / 15 / max(timeline.wanted.at(line["at"] - 1), 1)
            line["metrics"] = [{"type": kind, source: {"current": {"averageValue": f"{rate * 1000:.0f}m"}}}]
    return lines


@pytest.mark.parametrize("kind", ["Pods", "External"])
def test_a_metric_of_the_rate_is_fitted_and_its_target_changed(tmp_path, kind):
    run = store(tmp_path, as_another_metric(lines_of(), kind))
    result = simulate(run, change={"metric_targets": {"rate": 2}}, stages=as_stages([(900, 11.5)]))

    assert "The metric rate follows the load as a mean over 15 s, which is 10 s late." in result.get("table", result)
    assert result["current"]["pod_seconds"]["median"] == pytest.approx(2 * 900, rel=0.05)
    assert result["prediction"]["pod_seconds"]["median"] == pytest.approx(6 * 900, rel=0.1)


@pytest.mark.parametrize("name", ["plain", "sweep", "alone", "drain", "killed"])
def test_a_run_of_the_release_is_fitted_or_refused_with_a_cause(name):
    result = simulate(RELEASED / name)
    if name in ("plain", "sweep"):
        for replay in result["fit"]["replays"]:
            assert abs(replay["pod_seconds"]["error"]) <= 0.12 * replay["pod_seconds"]["measured"]
        assert result["fit"]["replays"]
    else:
        assert result["fits"] or "run" in result["msg"]


def test_the_same_input_gives_the_same_result_also_in_check_mode(step):
    assert simulate(step, check_mode=True) == simulate(step) | {"changed": False}


# --- Where it does not guess


def test_load_beyond_what_a_pod_was_seen_to_serve_has_no_time_outside(tmp_path):
    run = stored(tmp_path / "run", stages=LIGHT)
    assert simulate(run, change={"target_cpu": 50})["prediction"]["outside_objective_s"]["median"] == 0

    heavier = simulate(run, stages=as_stages([(20, 3), (100, 40)]))
    assert heavier["prediction"]["outside_objective_s"] is None
    assert "Add a run with a step that overloads the pods" in heavier["warnings"][0]


def test_a_run_in_which_no_pod_was_added_is_refused(tmp_path):
    result = simulate(stored(tmp_path / "run", stages=((60, 2), (60, 4))))
    assert (result["failed"], result["fits"], result["helpful_run"]["load_factor"]) == (True, False, 3)
    assert "never loaded a pod enough" in result["msg"]


class OnePool(Cluster):
    """All pods wait in one queue, as for a database that serves what one pod does."""

    def _create(self):
        pod = super()._create()
        pod.__class__ = self.__dict__.setdefault("_shared", type("Shared", (Pod,), {"busy_until": _shared_value()}))
        return pod


def _shared_value():
    values = [-1000]
    return property(lambda pod: values[0], lambda pod, value: values.__setitem__(0, max(values[0], value)))


def test_a_service_that_a_database_limits_is_refused(tmp_path):
    result = simulate(stored(tmp_path / "run", stages=((20, 3), (150, 18)), target=30, cluster=OnePool))
    assert (result["failed"], result["fits"]) == (True, False)
    assert "Something that they share limits the service" in result["msg"]


def test_a_run_that_the_model_cannot_reproduce_is_refused(tmp_path):
    lines = lines_of()
    for line in lines:
        if line["type"] == "subject":  # The pods followed another target than this.
            line["hpa"]["metrics"][0]["resource"]["target"]["averageUtilization"] = 25
    assert "The model does not reproduce the run 0" in simulate(store(tmp_path, lines))["msg"]


def test_a_scaled_object_is_refused(tmp_path):
    lines = [line | {"scaled_object": {"name": "web"}} if line["type"] == "subject" else line for line in lines_of()]
    result = simulate(store(tmp_path, lines))
    assert (result["fits"], result["helpful_run"], "ScaledObject is not modelled" in result["msg"]) == (
        False,
        None,
        True,
    )


def test_a_stall_is_not_taken_for_the_capacity(tmp_path):
    lines = lines_of(stages=LIGHT)
    for line in lines:
        if line["type"] == "load" and 150 <= line["second"] < 155:
            line |= {"latency": {"1500": line["ok"]}, "due_earlier": {}}
    assert simulate(store(tmp_path, lines))["fit"]["parameters"]["capacity"] is None


def test_runs_of_two_services_are_refused(step):
    assert "differ in images" in simulate(step, RELEASED / "plain")["msg"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"change": {"target_cpu": 0}}, "change.target_cpu must be"),
        ({"change": {"min_replicas": 20}}, "minReplicas 20 and maxReplicas 12"),
        ({"change": {"max_replicas": 5000}}, "change.max_replicas must be"),
        ({"change": {"cpu_request": "lots"}}, "must be a quantity of CPU"),
        ({"change": {"behavior": {"scaledown": {}}}}, "unknown key scaledown"),
        ({"change": {"metric_targets": {"memory": 50}}}, "one of the HPA's metrics: cpu"),
        ({"stages": [{"duration": 60, "rate": 5, "evict": 1}]}, "cannot be simulated"),
        ({"stages": []}, "stages must be a list of stages"),
    ],
)
def test_bad_input_is_refused(step, options, message):
    assert message in simulate(step, **options)["msg"]


@pytest.mark.parametrize("seed", range(6))
def test_a_random_run_with_disturbances_is_fitted_or_refused(tmp_path, seed):
    """`call` fails on any error that is not a message for the user."""
    result = simulate(store(tmp_path, record_of(Cluster(draw(seed)))))
    assert result["fits"] is not bool(result.get("failed"))
