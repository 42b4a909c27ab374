"""Repeats, sweeps and thresholds: how the runs on one cluster are arranged and judged."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from ..._errors import InputError
from ..._values import Range
from ..model import kinds
from ..model.search import SearchSettings
from ..model.setting import Setting, setting, settings_of
from . import chart_values

MAX_RUNS = 200
_SEARCH = {name: kinds.Key(each.kind, each.description) for name, each in settings_of(SearchSettings).items()}


@dataclass(frozen=True)
class SeriesSettings:
    """None of these is a setting of any one run."""

    repeats: int = setting(
        kinds.whole_number(Range(1, MAX_RUNS)),
        "How often to run each variant, on one cluster. C(hpa_tune.yml) makes up to twice as many runs, or four.",
        default=1,
        identity=False,
    )
    sweep: dict[str, Any] | None = setting(
        kinds.DICTIONARY,
        "Lists of values by the setting's name, such as C(target_cpu). Every combination is a variant. It takes the "
        "settings of the workload and the load, a chart's values such as C(values.image.tag), and variables that your "
        f"own templates use. At most {MAX_RUNS} runs in all.",
        hide=chart_values.public_sweep,
        identity=False,
    )
    settle_timeout: float = setting(
        kinds.WAIT,
        "How long a later run may wait for the nodes to fall back to the first run's number, in seconds or such as "
        "V(30m). With 0 it does not wait for that.",
        default=1800,
        identity=False,
    )
    reuse_workload: bool | None = setting(
        kinds.BOOLEAN,
        "Keep the pods from run to run where only the HPA differs and the load has left them idle at their first "
        "number. The HPA is always new. By default true for the built-in workload, and false for yours, which may have "
        "state.",
        identity=False,
    )
    thresholds: list[dict[str, Any]] | None = setting(
        kinds.list_of(kinds.DICTIONARY),
        "Limits that fail the play, as the C(thresholds) of M(scalebench.kube.hpa_compare).",
        identity=False,
    )
    baseline: str | None = setting(kinds.PATH, "The folder of a stored run or series to compare with.", identity=False)
    tune: dict[str, Any] | None = setting(
        kinds.dictionary_of(_SEARCH),
        "For C(hpa_tune.yml), these options of M(scalebench.kube.hpa_tune), with its defaults. A plain benchmark does "
        "not use them.",
        identity=False,
    )


def combinations(series: SeriesSettings, declared: Mapping[str, Setting]) -> list[dict[str, Any]]:
    """Every combination of the sweep's values, checked. Without a sweep that is one, which changes nothing.

    A name that is not `declared` is a chart's value, or a variable for the user's templates.
    """
    axes: dict[str, list[Any]] = {}
    for key, values in (series.sweep or {}).items():
        name = str(key).removeprefix("hpa_bench_")
        if name in axes:
            raise InputError(f"hpa_bench_sweep names {name} twice.")
        axes[name] = _axis(name, values, declared.get(name))
    count = series.repeats * math.prod(map(len, axes.values()))
    if count > MAX_RUNS:
        raise InputError(f"hpa_bench_sweep and hpa_bench_repeats make {count} runs; the limit is {MAX_RUNS}.")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def _axis(name: str, values: Any, declared: Setting | None) -> list[Any]:
    if declared and not declared.sweepable:
        raise InputError(f"hpa_bench_sweep cannot vary {name}: it varies the workload and the load, on one cluster.")
    if isinstance(values, str) and chart_values.is_swept_value(name):
        values = chart_values.axis_from_text(values, name)
    elif isinstance(values, str):
        values = [each.strip() for each in values.split(",")]
    if name == "values" and isinstance(values, dict):
        raise InputError("hpa_bench_sweep names a chart's value by its keys, as in values.image.tag: [v1, v2]")
    if not isinstance(values, list) or not values or any(each in (None, "") for each in values):
        raise InputError(f"hpa_bench_sweep needs a list of values for {name}, such as [50, 70, 90].")
    if declared:
        values = [declared.read(each, f"{name} in hpa_bench_sweep") for each in values]
    if len(set(map(str, values))) < len(values):
        raise InputError(f"hpa_bench_sweep lists a value of {name} twice. For that there is hpa_bench_repeats.")
    return list(values)
