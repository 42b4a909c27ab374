"""A plan as flat dictionaries without secrets: for the result of hpa_plan, and for the first line of a record."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ..model.setting import public, settings_of
from .plan import Plan, Run
from .series import SeriesSettings
from .settings import DECLARED
from .variant import Variant

_OF_THE_SERIES = (*settings_of(SeriesSettings), "bucket", "bigquery_table")


def of_plan(plan: Plan, *, teardown: bool = False) -> dict[str, Any]:
    """The first variant's settings, with every run's under `runs`."""
    settings = plan.settings
    found = _of_variant(plan.variants[0]) | {
        "load_pool": settings.load.needs_nodes_for,
        "traffic_read_as": settings.load.traffic_read_as,
        "judged_by": asdict(plan.judged_by),
        "google": None,
        "runs": [of_run(plan, run) for run in plan.runs],
    }
    if not teardown:
        found["run_dir"] = settings.results.run_dir
    return found | settings.provider.plan_facts(settings.cluster_spec, teardown=teardown)


def of_run(plan: Plan, run: Run) -> dict[str, Any]:
    settings = _of_variant(plan.variants[run.variant])
    found = {name: value for name, value in settings.items() if name not in _OF_THE_SERIES}
    return found | {"run_id": run.run_id, "run_dir": run.run_dir, "start_delay": run.start_delay, "repeat": run.repeat}


def _of_variant(variant: Variant) -> dict[str, Any]:
    """The settings of other providers are there too, unset."""
    found = {name: declared.public(declared.default) for name, declared in DECLARED.items() if not declared.is_secret}
    for group in variant.settings:
        found |= public(group)
    swept = variant.public_swept
    return found | {"variant": swept, "template_variables": {name: swept[name] for name in variant.template_variables}}
