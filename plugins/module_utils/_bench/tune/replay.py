"""The model's first test: it plays a run that it was fitted to, and must come close to what was measured."""

from __future__ import annotations

from .hpa import Hpa
from .observed import Observed
from .prediction import estimate, in_words
from .results import Checked, Replay
from .rules import Array
from .service import NoFitError, Service
from .simulation import simulate
from .traffic import Traffic

_DRAWS = 100
# How far beyond the predicted interval a measured figure may lie.
_POD_SECONDS_SHARE = 0.15
_OUTSIDE_SHARE = 0.25
_OUTSIDE_SECONDS = 15


def replay(service: Service, run: Observed, hpa: Hpa) -> Replay:
    outcome = simulate(service, [hpa], Traffic.recorded(run.timeline), [1] * _DRAWS)
    pod_seconds = _checked(run.summary["pod_seconds"], outcome.pod_seconds)
    outside = _checked(run.summary["outside_objective_s"], outcome.outside)

    if not _is_near(pod_seconds, _POD_SECONDS_SHARE * pod_seconds["measured"]):
        raise _misfit(run, f"{pod_seconds['measured']:.0f} pod-seconds", in_words(pod_seconds["predicted"]))
    if not _is_near(outside, max(_OUTSIDE_SHARE * outside["measured"], _OUTSIDE_SECONDS)):
        raise _misfit(run, f"{outside['measured']:.0f} s outside the objective", in_words(outside["predicted"], "s"))
    return {
        "run_id": run.id,
        "pod_seconds": pod_seconds,
        "outside_objective_s": outside,
        "peak_replicas": _checked(run.summary["replicas"]["peak"], outcome.peak_replicas),
    }


def _checked(measured: float | None, draws: Array) -> Checked:
    predicted, value = estimate(draws), float(measured or 0)
    return {"measured": value, "predicted": predicted, "error": round(predicted["median"] - value, 3)}


def _is_near(figure: Checked, slack: float) -> bool:
    return figure["predicted"]["low"] - slack <= figure["measured"] <= figure["predicted"]["high"] + slack


def _misfit(run: Observed, measured: str, predicted: str) -> NoFitError:
    kinds = {finding["kind"] for finding in run.summary["findings"]}
    if run.summary["invalid_reasons"] or "host_starved" in kinds:
        cause = "The run was invalid, or its machine was busy. Repeat it on a quiet one."
    elif run.record.header["settings"].get("keep_alive") or kinds & {"idle_pods", "no_traffic"}:
        cause = (
            "The model spreads requests evenly over the Ready pods, and this run did not. Repeat it without keep_alive."
        )
    elif kinds & {"restarts", "lost_readiness", "oom_killed"}:
        cause = "Pods restarted or lost their readiness, which is not modelled. Add a run with a smaller overload."
    else:
        cause = (
            "Something other than the pods' capacity may have slowed the service, such as a database. A run with one "
            "step that overloads the pods at rest for 10 to 30 s, held until the HPA has settled, gives the best fit."
        )
    return NoFitError(
        f"The model does not reproduce the run {run.id}, so it predicts nothing. The run had {measured}, and the "
        f"model gives {predicted}. {cause}"
    )
