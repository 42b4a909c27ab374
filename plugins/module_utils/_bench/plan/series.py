"""Repeats and sweeps: the runs that share one cluster."""

from __future__ import annotations

import random
import re
from collections.abc import Collection, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._google.names import discreet
from ..._names import nearest
from ..._yaml import read_bytes
from ..analysis.timeline import CYCLE_SECONDS
from . import built_in as fibonacci

Settings = dict[str, Any]

MAX_RUNS = 200
SWEEPABLE = (*fibonacci.SETTINGS, "manifests", "profile", "stages", "locustfile", "keep_alive", "request_timeout")
# They say how runs are arranged and judged, and are no settings of any one run.
_OF_THE_SERIES = ("repeats", "sweep", "thresholds", "baseline", "settle_timeout", "google", "bucket", "bigquery_table")


def variants(given: Settings) -> list[Settings]:
    """Every combination of the sweep's values. Without a sweep that is one, which changes nothing."""
    repeats = given["repeats"]
    if not 1 <= repeats <= MAX_RUNS:
        raise InputError(f"hpa_bench_repeats must be from 1 to {MAX_RUNS}, not {repeats}.")
    axes: dict[str, list[Any]] = {}
    for key, values in (given["sweep"] or {}).items():
        name = str(key).removeprefix("hpa_bench_")
        if name in axes:
            raise InputError(f"hpa_bench_sweep names {name} twice.")
        if name in given and name not in SWEEPABLE:
            raise InputError(
                f"hpa_bench_sweep cannot vary {name}: it varies the workload and the load, on one cluster."
            )
        axes[name] = _values(name, values)
    if (count := repeats * prod(map(len, axes.values()))) > MAX_RUNS:
        raise InputError(f"hpa_bench_sweep and hpa_bench_repeats make {count} runs; the limit is {MAX_RUNS}.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _values(name: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        values = [each.strip() for each in values.split(",")]
    if not isinstance(values, list) or not values or any(each in (None, "") for each in values):
        raise InputError(f"hpa_bench_sweep needs a list of values for {name}, such as [50, 70, 90].")
    if len(set(map(str, values))) < len(values):
        raise InputError(f"hpa_bench_sweep lists a value of {name} twice. For that there is hpa_bench_repeats.")
    return values


def check_template_variables(names: Collection[str], files: list[str]) -> None:
    """What is swept and is no setting is a variable for the user's templates. One that none reads is a typo."""
    text = b"\n".join(read_bytes(path) for path in files if path.endswith(".j2"))
    for name in names:
        if not (name.isidentifier() and re.search(rb"\{[{%][^}]*\b" + name.encode() + rb"\b", text)):
            raise InputError(
                f"hpa_bench_sweep names {name}, which is no setting, and no template of yours uses it. "
                + nearest(name, SWEEPABLE)
            )


def runs(series: Settings, plans: list[Settings]) -> list[Settings]:
    """Each repeat goes through all variants, so that a drift of the cluster is not taken for a setting's effect.

    The load would always begin just after a turn of the HPA. A random delay spreads the runs over its cycle.
    """
    order = list(product(range(1, series["repeats"] + 1), plans))
    cycle = max(series[f"local_{name}"] or CYCLE_SECONDS for name in ("sync_period", "metrics_resolution"))
    shared = {name: series.get(name) for name in ("run_id", "run_dir", "results_dir")} | {"start_delay": 0}
    found = []
    for number, (repeat, plan) in enumerate(order, 1):
        run: Settings = _without(plan, _OF_THE_SERIES) | shared | {"repeat": repeat}
        run["gke_options"] = discreet(run["gke_options"])
        if len(order) > 1 and series.get("run_dir"):
            run["run_id"] = f"{series['run_id']}-{number:0{len(str(len(order)))}}"
            run["run_dir"] = str(Path(series["run_dir"], run["run_id"]))
            run["start_delay"] = round(random.uniform(0, cycle), 1)
        found.append(run)
    return found


def _without(plan: Mapping[str, Any], names: Collection[str]) -> Settings:
    return {name: value for name, value in plan.items() if name not in names}
