"""The plan of hpa_tune.yml. It has room for its runs, and each gets its settings once the one before has ended."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._errors import InputError
from . import built_in
from .settings import PREFIX, Settings
from .variant import Variant

# Two of the recommendation and two of the current settings: a sixth of a sweep of six variants with four repeats.
_RUNS = 4
# Kubernetes' default scale-down window is 5 minutes.
_TAIL_SECONDS = 600


def for_tuning(given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are set, as those of a series that has as many repeats as there may be runs."""
    settings = Settings.of(given)
    if settings.series.sweep:
        raise InputError(f"hpa_tune.yml chooses the variants itself. Unset {PREFIX}sweep, or run hpa_bench.yml.")
    if settings.results.resume:
        raise InputError(f"hpa_tune.yml cannot resume. Unset {PREFIX}resume, or give the stored runs to hpa_tune.")
    if "cpu_request" in (settings.series.tune or {}).get("vary", ()) and not settings.workload.is_built_in:
        raise InputError(
            f"{PREFIX}tune varies cpu_request, and hpa_tune.yml changes only the HPA of a workload of yours. "
            "The module hpa_tune predicts other requests from the stored runs."
        )
    return {"tail_timeout": _TAIL_SECONDS, **given, "repeats": max(_RUNS, 2 * settings.series.repeats)}


def changed_variant(current: Variant, change: Mapping[str, Any]) -> Variant:
    """The change goes over the user's own settings, as `changed_spec` puts it over the HPA that those made."""
    settings, values = current.settings, dict(change)
    own = settings.built_in
    if "behavior" in change:
        values["behavior"] = _merged(own.behavior or {}, change["behavior"], ("scaleUp", "scaleDown"))
    if "metric_targets" in change:
        values["metric_targets"] = (own.metric_targets or {}) | change["metric_targets"]
    workload = replace(own, **values)
    if settings.workload.is_built_in:
        workload = built_in.complete(workload, own.size or "", disrupted=settings.load.disrupts)
    return Variant(replace(settings, built_in=workload), values)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    merged = {key: (base.get(key) or {}) | (over.get(key) or {}) for key in keys}
    return {key: rules for key, rules in merged.items() if rules}
