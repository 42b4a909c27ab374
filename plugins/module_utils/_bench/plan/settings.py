"""From the role's variables to a plan. Everything that can be wrong without a cluster is found here."""

from __future__ import annotations

import difflib
import os
import re
import secrets
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..load.profiles import read_profile
from ..model.objective import Criteria
from ..model.request import Request, join_url
from ..model.secrets import masked
from ..model.setting import read
from ..model.stages import SHIPPED, stages_of
from . import built_in as fibonacci
from . import series
from .load import resolve as resolve_origin
from .providers import google

PREFIX = "hpa_bench_"
Settings = dict[str, Any]  # By the variables' names without the prefix. None is unset.

_OUTPUTS = ("summary", "summaries", "samples", "comparison", "built_image")
_FOR_EXISTING = ("kubeconfig", "context")
_FOR_UPLOADS = ("project", "google_credentials")
_FOR_MANIFESTS = ("scale_target", "service", "port")
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_RUN_ID = r"[A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?"


def check_names(variables: Iterable[str], known: Collection[str]) -> None:
    """Ansible ignores a variable that nothing reads, so a typo would silently benchmark something else."""
    allowed = {*known, *(PREFIX + name for name in _OUTPUTS)}
    for name in sorted(set(variables) - allowed):
        close = name.lower().startswith("hpa") and difflib.get_close_matches(name.lower(), known, cutoff=0.9)
        if name.startswith(PREFIX) or close:
            short = nearest(name.removeprefix(PREFIX), [each.removeprefix(PREFIX) for each in known])
            raise InputError(f"{name} is not a setting of this role. {short.replace('mean ', 'mean ' + PREFIX)}")


def make_plan(
    given: Settings,
    find_file: Callable[[str], str | None],
    *,
    teardown: bool = False,
    convert: Callable[[Settings], Settings] = dict,
    groups: Mapping[str, Sequence[str]] | None = None,
) -> Settings:
    """The settings with nothing left open, and without what may be secret in the request and the credentials.

    They are those of the first run, with all runs under `runs`. `convert` gives swept values their types.
    `groups` is the inventory.
    """
    origin, load_pool = ({}, 0) if teardown else resolve_origin(given, groups or {})
    given = given | origin
    plans = [_variant(given, swept, find_file, convert) for swept in series.variants(given)]
    plan: Settings = plans[0] | {"load_pool": load_pool}
    _judgement(plan, plans, teardown=teardown)
    _match(plan, "run_id", _RUN_ID, "at most 63 letters, digits and inner dots, dashes or underscores")
    if not teardown:
        _results(plan)
    plan["google"] = google.resolve(plan, teardown=teardown) if plan["provider"] in google.PROVIDERS else None
    plan["runs"] = series.runs(plan, plans)
    if not re.fullmatch(_RUN_ID, plan["runs"][-1]["run_id"] or "none"):
        raise InputError(f"{PREFIX}run_id is too long for a series, whose runs add their number to it.")
    return plan


def _variant(
    given: Settings, swept: Settings, find_file: Callable[[str], str | None], convert: Callable[[Settings], Settings]
) -> Settings:
    settings = convert({name: value for name, value in swept.items() if name in given})
    variables = {name: value for name, value in swept.items() if name not in given}
    plan: Settings = given | settings | {"variant": swept | settings, "template_variables": variables}
    _provider(plan)
    _workload(plan, find_file)
    _request(plan)
    _load(plan, find_file)
    _disruptions(plan)
    plan["job"] = plan["job"] and _file(plan["job"], "job", find_file)
    series.check_template_variables(variables, [*plan["manifests"], plan["job"] or ""])
    del plan["kubeconfig"], plan["google_credentials"]
    return plan


def _disruptions(plan: Settings) -> None:
    drains = any("drain" in stage for stage in plan["stages"])
    least = 3 if plan["load_from"] == "pods" else 2
    if drains and plan["provider"] == "local" and (plan["local_nodes"] or 1) < least:
        raise InputError(
            f"A stage drains a node, and its pods need another. Set {PREFIX}local_nodes to {least} or more."
        )
    if not plan["manifests"] and plan["max_unavailable"] is None:
        plan["max_unavailable"] = 1 if drains or any("evict" in stage for stage in plan["stages"]) else None


def _judgement(plan: Settings, variants: list[Settings], *, teardown: bool) -> None:
    # A baseline is judged by this run's objective, whatever its own was.
    objective = {f"objective_{name}": value for name, value in vars(read(Criteria, plan, PREFIX).objective).items()}
    plan["judged_by"] = objective | {"pod_capacity": plan["pod_capacity"]}
    if not 0 <= plan["settle_timeout"] <= 86400:
        raise InputError(f"{PREFIX}settle_timeout must be from 0 to 86400, not {plan['settle_timeout']:g}.")
    if not teardown and (plan["thresholds"] or plan["baseline"]):
        from ..output.comparison import check_in_advance

        plan["baseline"] = plan["baseline"] and str(Path(plan["baseline"]).absolute())
        stages = max(len(each["stages"]) for each in variants)
        plan["thresholds"] = check_in_advance(
            plan["thresholds"], plan["baseline"], stages=stages, given=Criteria(**plan["judged_by"]), prefix=PREFIX
        )


def _provider(plan: Settings) -> None:
    local = [name for name in plan if name.startswith("local_")]
    uploads = plan["bucket"] or plan["bigquery_table"]
    cloud = [name for name in google.SETTINGS if not (uploads and name in _FOR_UPLOADS)]
    for names, providers in ((_FOR_EXISTING, ["existing"]), (local, ["local"]), (cloud, google.PROVIDERS)):
        if plan["provider"] not in providers:
            only = " or ".join(providers)
            _refuse(plan, names, f"is used only with {PREFIX}provider={only}, and the provider is {plan['provider']}")
    if plan["local_cache_dir"]:
        plan["local_cache_dir"] = str(Path(plan["local_cache_dir"]).absolute())
    _match(plan, "namespace", _LABEL, "at most 63 lower-case letters, digits and inner dashes")
    _positive(plan, "local_nodes", "local_sync_period", "local_metrics_resolution", "ready_timeout", "request_timeout")


def _workload(plan: Settings, find_file: Callable[[str], str | None]) -> None:
    if plan["manifests"]:
        _refuse(plan, fibonacci.SETTINGS, f"shapes the built-in workload, which {PREFIX}manifests replaces")
    else:
        _refuse(plan, _FOR_MANIFESTS, f"goes with {PREFIX}manifests, which is not set")
        plan |= fibonacci.resolve(plan)
    plan["manifests"] = [_file(path, "manifests", find_file) for path in plan["manifests"] or ()]
    plan["local_images"] = [_file(path, "local_images", find_file) for path in plan["local_images"] or ()]


def _request(plan: Settings) -> None:
    read(Request, plan, PREFIX)
    if plan["url"]:
        _refuse(plan, ("service", "port"), f"finds an address, and {PREFIX}url already gives one")
        if join_url(plan["url"], "/0") == join_url(plan["url"], "/1"):
            _refuse(plan, ("path",), f"is set, and {PREFIX}url has a path of its own")
        plan["url"] = masked(plan["url"])
    plan["path"] = masked(plan["path"] or ("/" if plan["manifests"] else "/calculate"))
    plan["headers"] = sorted(plan["headers"] or ())


def _load(plan: Settings, find_file: Callable[[str], str | None]) -> None:
    if plan["locustfile"]:
        plan["locustfile"] = _file(plan["locustfile"], "locustfile", find_file)
    data, origin = plan["stages"], f"{PREFIX}stages"
    if data is not None:
        _refuse(plan, ("profile",), f"and {PREFIX}stages both give the load. Set only one")
    elif plan["profile"] or not plan["locustfile"]:
        origin = plan["profile"] = plan["profile"] or fibonacci.SIZES[fibonacci.size_of(plan)]["profile"]
        if origin in SHIPPED:
            data = SHIPPED[origin]
        elif path := find_file(origin):
            data = read_profile(path)
        else:
            raise InputError(
                f"{PREFIX}profile is {origin}, which is no shipped profile and no file. {nearest(origin, SHIPPED)}"
            )
    plan["stages"] = [stage.as_data() for stage in stages_of(data, plan["locustfile"], origin)]


def _results(plan: Settings) -> None:
    plan["run_id"] = plan["run_id"] or time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(2)
    directory = Path(plan["results_dir"]).absolute() / plan["run_id"]
    plan["results_dir"], plan["run_dir"] = str(directory.parent), str(directory)
    parent = next(each for each in directory.parents if os.path.lexists(each))
    if not parent.is_dir() or not os.access(parent, os.W_OK | os.X_OK):
        raise InputError(f"Results cannot be written under {parent}. Set {PREFIX}results_dir.")
    if directory.exists():
        raise InputError(f"{directory} already exists. Choose another {PREFIX}run_id.")
    for key, value in (plan["metadata"] or {}).items():
        if not re.fullmatch(r"\w[\w./-]*", str(key)) or isinstance(value, dict | list):
            raise InputError(
                f"{PREFIX}metadata takes plain values under keys of letters, digits and _ . / -: see {key!r}."
            )


def _refuse(plan: Settings, names: Iterable[str], why: str) -> None:
    for name in names:
        if plan[name] not in (None, [], {}):
            raise InputError(f"{PREFIX}{name} {why}.")


def _positive(plan: Settings, *names: str) -> None:
    for name in names:
        if plan[name] is not None and not 0 < plan[name] <= 86400:
            raise InputError(f"{PREFIX}{name} must be above 0 and at most 86400, not {plan[name]:g}.")


def _match(plan: Settings, name: str, pattern: str, rule: str) -> None:
    if plan[name] is not None and not re.fullmatch(pattern, plan[name]):
        raise InputError(f"{PREFIX}{name} must be {rule}, not {plan[name]!r}.")


def _file(path: str, name: str, find_file: Callable[[str], str | None]) -> str:
    if found := find_file(path):
        return found
    raise InputError(f"{PREFIX}{name} names {path}, which is not a file.")
