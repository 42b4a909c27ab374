"""Fits a model to stored runs, and accepts it only if it then reproduces them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..._kube.resources import dig
from ..._task import Task
from ..analysis.summary import Summary, summarise
from ..analysis.timeline import Timeline
from ..analysis.validity import MIN_COVERAGE
from ..compare.runs import folders_of
from ..model import hpa_spec
from ..model.objective import Criteria
from ..model.prices import PodSize, Prices
from ..model.quantity import amount
from ..model.record import Record
from ..model.search import MAX_REPLICAS
from .description import describe, parameters
from .fit_lifecycle import fit_cycles, fit_lifecycle
from .fit_serving import fit_serving
from .fit_signals import fit_signal
from .fit_work import fit_work
from .hpa import Hpa, is_cpu
from .observed import Observed
from .replay import replay
from .results import Fit
from .service import NoFitError, Service
from .traffic import Traffic

MAX_RUNS = 32
_MIN_SECONDS = 10
# Settings that make another service of the same containers.
_OF_THE_SERVICE = ("fib_n", "workers", "readiness_delay", "path", "requests", "keep_alive")
_OF_THE_CYCLES = ("local_sync_period", "local_metrics_resolution")


@dataclass(frozen=True)
class Model:
    """The HPA, the traffic and the prices are those of the first run."""

    service: Service
    hpa: Hpa
    traffic: Traffic
    prices: Prices | None
    fit: Fit


def model_of(paths: Iterable[str], given: Criteria, task: Task) -> Model:
    """From the folders of runs or series. All are judged by the first one's objective, unless another is given."""
    folders = list(dict.fromkeys(folder for path in paths for folder in folders_of(path, "runs")))
    if not 0 < len(folders) <= MAX_RUNS:
        raise InputError(f"runs must hold 1 to {MAX_RUNS} runs, and holds {len(folders)}. One or two are enough.")
    runs: list[Observed] = []
    notes = []
    for folder in folders:
        task.waiting(f"Analysing {folder}")
        timeline = Timeline(Record.read(folder))
        if not runs:
            criteria = given.over(timeline.record.header["settings"]).in_full()
        summary = summarise(timeline, criteria)
        if why := unusable(timeline, summary):
            notes.append(f"The run {summary['run_id']} is left out: {why}.")
        else:
            runs.append(Observed(timeline, summary))
    if not runs:
        raise NoFitError(f"No run can be fitted. {' '.join(notes)}")
    task.waiting("Fitting the model")
    return fit(runs, notes)


def unusable(timeline: Timeline, summary: Summary) -> str | None:
    subject = timeline.record.subject
    if dig(subject, "scaled_object"):
        return (
            "a ScaledObject is not modelled, since KEDA decides when its workload is active and would undo a change of "
            "its HPA. Compare its settings with a sweep"
        )
    if len(timeline.record.load) < _MIN_SECONDS or timeline.whole_seconds < _MIN_SECONDS or not timeline.record.stages:
        return f"it has less than {_MIN_SECONDS} s of load"
    if not summary["requests"]["ok"]:
        return "no request succeeded"
    if (summary["coverage"] or 0) < MIN_COVERAGE or summary["pod_seconds"] is None:
        return "its watches were disconnected for too long"
    return None if dig(subject, "hpa", "maxReplicas") else "its record has no HPA"


def fit(runs: Sequence[Observed], notes: Sequence[str] = ()) -> Model:
    first = runs[0]
    _require_one_service(runs)
    _require_support(first)
    metrics = hpa_spec.metrics(first.spec)
    objective = first.context.breaches.objective

    lifecycle = fit_lifecycle(runs)
    cycles = fit_cycles(runs)
    work = fit_work(runs, cycles) if any(map(is_cpu, metrics)) else None
    serving = fit_serving(runs, objective, work.start_up_seconds if work else 0)
    service = Service(
        objective=objective,
        size=PodSize.of(first.record.subject) if first.record.subject else PodSize(0, 0),
        cpu_request=first.context.cpu.requested,
        cpu_limit=_cpu_limit(first),
        node_cores=next((amount(cpu) for node in first.record.nodes if (cpu := node.get("cpu"))), None),
        work=work,
        serving=serving,
        lifecycle=lifecycle,
        cycles=cycles,
        signals={
            hpa_spec.metric_name(metric): fit_signal(runs, index, cycles.sync)
            for index, metric in enumerate(metrics)
            if not is_cpu(metric)
        },
    )
    notes = [*notes, *(note for run in runs for note in _notes(run))]
    replays = [replay(service, run, _hpa(run)) for run in runs if not _was_disturbed(run)]
    prices = first.summary["cost"]["prices"]
    found: Fit = {
        "parameters": parameters(service),
        "description": describe(service),
        "replays": replays,
        "notes": notes,
    }
    return Model(service, _hpa(first), Traffic.recorded(first.timeline), Prices(**prices) if prices else None, found)


def _hpa(run: Observed) -> Hpa:
    return Hpa(run.spec, run.context.cpu.requested)


def _was_disturbed(run: Observed) -> bool:
    return bool(
        run.record.disruptions or run.context.interferences.first_within(run.timeline.start - 1, run.timeline.end)
    )


def _notes(run: Observed) -> list[str]:
    notes = [
        f"The run {run.id} is invalid, which may mislead the model: {each}" for each in run.summary["invalid_reasons"]
    ]
    if _was_disturbed(run):
        notes.append(f"The run {run.id} was not replayed as a check, because something other than its HPA moved pods.")
    return notes


def _containers(run: Observed) -> list[Any]:
    return run.record.subject.get("containers", []) if run.record.subject else []


def _cpu_limit(run: Observed) -> float | None:
    """Of the containers whose CPU the HPA reads. None if one of them has no limit."""
    named = {hpa_spec.details(metric).get("container") for metric in hpa_spec.metrics(run.spec) if is_cpu(metric)}
    read = [each for each in _containers(run) if each["name"] in named] or _containers(run)
    limits = [dig(each, "resources", "limits", "cpu") for each in read]
    return sum(map(amount, limits)) if limits and all(limits) else None


def _require_one_service(runs: Sequence[Observed]) -> None:
    def traits(run: Observed) -> dict[str, Any]:
        settings = run.record.header["settings"]
        return {
            "images": [each["image"] for each in _containers(run)],
            "CPU limits": _cpu_limit(run),
            "metrics": [
                (hpa_spec.metric_name(each), hpa_spec.value_field(each)) for each in hpa_spec.metrics(run.spec)
            ],
            **{name: settings.get(name) or None for name in (*_OF_THE_SERVICE, *_OF_THE_CYCLES)},
        }

    expected = traits(runs[0])
    for run in runs[1:]:
        if different := [name for name, value in traits(run).items() if value != expected[name]]:
            raise InputError(
                f"The runs {runs[0].id} and {run.id} differ in {', '.join(different)}, so one model cannot stand for "
                "both. Give runs of one service. They may differ in their load, the HPA's settings and the CPU request."
            )


def _require_support(run: Observed) -> None:
    metrics = hpa_spec.metrics(run.spec)
    least, most = hpa_spec.bounds(run.spec)
    names = [hpa_spec.metric_name(each) for each in metrics]
    if not least or not run.timeline.wanted.at(run.timeline.start):
        raise NoFitError(
            "Scaling from zero is not modelled. Fit to a run with min_replicas of 1.", change={"min_replicas": 1}
        )
    if most > MAX_REPLICAS:
        message = f"At most {MAX_REPLICAS:,} replicas can be simulated. Fit to a run with that max_replicas or less."
        raise NoFitError(message, change={"max_replicas": MAX_REPLICAS})
    if sum(map(is_cpu, metrics)) > 1 or len(set(names)) < len(names):
        raise NoFitError(
            "An HPA with two metrics of CPU, or two of one name, is not modelled. Compare it with a sweep."
        )
    if run.context.breaches.objective.metric_limit is not None:
        raise NoFitError("Only an objective for latency and errors is modelled, and not one for a metric.")
    if any(map(is_cpu, metrics)) and not run.context.cpu.requested:
        raise NoFitError("The run does not show the pods' CPU request. Give the containers one, and run again.")
