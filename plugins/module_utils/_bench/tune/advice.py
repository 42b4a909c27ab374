"""What to change about a run's findings, with the predicted effect where a model fits that run."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..._errors import ScalebenchError
from ..._task import Task
from ..analysis.summary import Summary
from ..analysis.timeline import Timeline
from ..model import hpa_spec, words
from .candidates import pods_needed
from .fit import Model, fit, unusable
from .hpa import Change, is_cpu, is_utilization, target_of
from .observed import Observed
from .prediction import in_words
from .results import Prediction
from .what_if import predict

# Fitting a longer run would hold up its report. hpa_simulate takes any.
_MAX_SECONDS = 1800
_BY_KIND = {
    "outside_objective": "Keep more pods at rest, lower the HPA's target, or make pods start faster.",
    "at_max_replicas": "Raise maxReplicas, if the service needed more pods.",
    "scale_up_limited": "Allow larger steps in behavior.scaleUp.policies.",
    "oscillation": "Lengthen behavior.scaleDown.stabilizationWindowSeconds.",
    "overshoot": "Allow smaller steps in behavior.scaleUp.policies, or keep a pod unready until it has warmed up.",
    "never_scaled": "If pods were needed, lower the HPA's target, or scale by a metric that the load moves.",
    "no_metrics": "Check the metrics API, and that every container requests the resource that the HPA reads.",
    "unable_to_scale": "See the HPA's condition AbleToScale, with kubectl describe hpa.",
    "waited_for_nodes": "Keep spare room on the nodes, as with placeholder pods of a low priority.",
    "never_ready": "See those pods' events and their readiness probe.",
    "idle_pods": "Balance each request, or limit the age of connections.",
    "no_traffic": "Balance each request, or limit the age of connections.",
    "restarts": "Give the liveness probe more time, so that an overloaded pod is not restarted.",
    "lost_readiness": "Give the readiness probe more time, so that an overloaded pod keeps its share of the load.",
    "oom_killed": "Raise the container's memory limit, or limit the requests that it takes on at once.",
}
_LIMITS = ("at_max_replicas", "scale_up_limited")
_MODELLED = ("outside_objective", *_LIMITS, "oscillation", "overshoot")
_HARMLESS_LIMIT = "Nothing for this load. With a higher limit, the model predicts no less time outside the objective."


def add_advice(timeline: Timeline, summary: Summary, task: Task) -> None:
    """Give each finding that a change would answer its `advice`."""
    kinds = [each["kind"] for each in summary["findings"] if each["kind"] in _MODELLED]
    model = _model(timeline, summary) if kinds else None
    advice = _BY_KIND | (_predicted(model, kinds, task) if model else {})
    for finding in summary["findings"]:
        if finding["kind"] in advice:
            finding["advice"] = advice[finding["kind"]]


def _model(timeline: Timeline, summary: Summary) -> Model | None:
    if not summary["valid"] or timeline.whole_seconds > _MAX_SECONDS or unusable(timeline, summary):
        return None
    try:
        model = fit([Observed(timeline, summary)])
    except ScalebenchError:
        return None
    return model if model.fit["replays"] else None


def _predicted(model: Model, kinds: list[str], task: Task) -> dict[str, str]:
    options = [(kind, change) for kind in kinds for change in _changes(model, kind)]
    quiet = Task(cancelled=task.cancelled)
    current, *others = predict(model, [{}, *(change for _, change in options)], model.traffic, quiet)
    found = {}
    for kind in kinds:
        tried = [(change, each) for (of, change), each in zip(options, others, strict=True) if of == kind]
        known = [(change, each) for change, each in tried if each["outside_objective_s"]]
        if known and current["outside_objective_s"]:
            change, best = min(known, key=lambda each: (round(_outside(each[1])), each[1]["pod_seconds"]["median"]))
            if kind in _LIMITS and _outside(best) >= _outside(current):
                found[kind] = _HARMLESS_LIMIT
            elif kind != "outside_objective" or _outside(best) < _outside(current):
                found[kind] = _sentence(model, change, current, best)
    return {kind: text for kind, text in found.items() if text}


def _outside(predicted: Prediction) -> float:
    return predicted["outside_objective_s"]["median"] if predicted["outside_objective_s"] else math.inf


def _changes(model: Model, kind: str) -> Iterator[Change]:
    """The changes of one setting that may answer a finding."""
    spec = model.hpa.spec
    least, most = hpa_spec.bounds(spec)
    needed = pods_needed(model, model.traffic, margin=0)
    if kind == "outside_objective":
        counts = {round(least + (min(needed, most - 1) - least) * share) for share in (0.25, 0.5, 0.75, 1)}
        yield from ({"min_replicas": count} for count in sorted(counts) if least < count < most)
        if needed > most:
            yield {"max_replicas": needed}
        percents = [target_of(each) for each in model.hpa.metrics if is_cpu(each) and is_utilization(each)]
        yield from ({"target_cpu": max(round(percent * 0.7), 1)} for percent in percents)
    elif kind == "at_max_replicas":
        yield {"max_replicas": min(max(2 * most, needed), 1000)}
    elif kind == "oscillation":
        window = min(max(2 * hpa_spec.stabilization_window(spec, up=False), 60), 3600)
        yield {"behavior": {"scaleDown": {"stabilizationWindowSeconds": int(window)}}}
    else:
        policy = {"type": "Percent", "value": 900 if kind == "scale_up_limited" else 50, "periodSeconds": 15}
        yield {"behavior": {"scaleUp": {"selectPolicy": "Max", "policies": [policy]}}}


def _sentence(model: Model, change: Change, current: Prediction, changed: Prediction) -> str:
    what = "; ".join(model.hpa.differences(model.hpa.changed(change, model.service)))
    before, after = current["outside_objective_s"], changed["outside_objective_s"]
    if not (what and before and after):
        return ""
    more = changed["pod_seconds"]["median"] / current["pod_seconds"]["median"] - 1
    cost = f"{abs(more):.0%} {'more' if more > 0 else 'fewer'}" if abs(more) >= 0.005 else "the same"
    return (
        f"{what}. Predicted: {in_words(after, 's')} outside the objective, against "
        f"{words.amount(before['median'], 's')} as it is, with {cost} pod-seconds."
    )
