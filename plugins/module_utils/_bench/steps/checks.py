"""The steps before anything is started. They run in check mode too."""

from __future__ import annotations

import json
from dataclasses import asdict

import yaml

from ..._errors import InputError
from ..model.secrets import digest
from ..plan import manifests, public, resume
from ..plan.lock import lock
from ..plan.plan import Plan, make_plan
from ..plan.playbook import Playbook, Result
from ..plan.providers.base import Cluster
from ..plan.variant import Variant
from ..workload.relocation import routes_among
from . import deployed, progress, verdict
from .context import Context

_UPLOAD_CHECK_SECONDS = 120


def read_settings(context: Context) -> Result:
    """The one place where the variables are read. Later steps take the checked values from here, secrets included."""
    if not context.playbook.on_controller:
        raise InputError(
            "The role hpa_bench runs on localhost. To send the load from elsewhere, set hpa_bench_load_hosts."
        )
    plan = make_plan(context.playbook, is_tuning=bool(context.playbook.registered("_hpa_bench_is_tuning")))
    if context.playbook.is_verbose:
        context.task.say(yaml.safe_dump(public.of_run(plan, plan.runs[0]), sort_keys=False))
    if not context.task.check_mode:
        settings = plan.settings
        folder = {f"the folder {settings.results.run_dir}": "choose another hpa_bench_run_id"}
        lock(folder | settings.provider.locks(settings.cluster_spec), context.playbook.pid)
    for description in dict.fromkeys(each.settings.load.traffic_read_as for each in plan.variants):
        if description:
            context.task.say(description)
    pending = resume.pending(plan)
    context.task.say(progress.outlook(plan, pending))
    if not context.task.check_mode:
        verdict.note_start(context, plan.settings.results)
    return {
        "secret": True,
        "plan": asdict(plan),
        "runs": [progress.label(plan, run) for run in plan.runs],
        "pending": pending,
        "is_tuning": plan.is_tuning,
        "load_hosts": plan.settings.load.load_hosts,
    }


def check_inputs(context: Context) -> Result:
    """Returns, for each run, the names of its workload and the GPUs that it asks for."""
    plan = context.plan
    checked = [check_workload(variant, context.playbook) for variant in plan.variants]
    _check_swept_values(plan.variants, checked)
    if plan.settings.workload.deployed:
        deployed.announce(checked[0], context)
    elif not plan.settings.provider.manages_clusters and not plan.settings.request.url:
        for route in dict.fromkeys(route for each in checked for route in each["routes"]):
            context.task.say(
                f"The run deploys the {route}, and sends no load through it. If the original in this cluster has the "
                "same host, the copy may take its traffic. Leave it out, or give it another host."
            )
    _check_generator(plan, context.playbook)
    if plan.settings.results.uploads:
        options = upload_options(context) | {"state": "checked", "timeout": _UPLOAD_CHECK_SECONDS}
        context.playbook.call("hpa_upload", options)
    of_runs = [checked[run.variant] for run in plan.runs]
    return {
        "workloads": [each["workload"] for each in of_runs],
        "gpus": [[each["gpus"]] if each["gpus"] else [] for each in of_runs],
    }


def check_workload(variant: Variant, playbook: Playbook) -> Result:
    workload = variant.settings.workload
    if workload.deployed:
        return deployed.check(variant, playbook)
    rendered = manifests.render(variant, Cluster(), playbook)
    options = rendered.options | {
        "state": "checked",
        "namespace": workload.namespace,
        "scale_target": workload.scale_target,
        "needs_service": not variant.settings.request.url,
        "service": workload.service,
        "port": workload.port,
    }
    checked, objects = playbook.call("hpa_workload", options), rendered.stable_objects
    return checked | {"digest": digest(objects), "routes": routes_among(objects)}


def _check_swept_values(variants: list[Variant], checked: list[Result]) -> None:
    """Helm ignores a value that the chart does not know, and the sweep would compare the chart with itself."""
    for name in variants[0].swept_values:
        digests: dict[str, set[str]] = {}  # By the other swept settings.
        for variant, each in zip(variants, checked, strict=True):
            digests.setdefault(repr(variant.swept | {name: None}), set()).add(each["digest"])
        if len(digests) < len(variants) and all(len(each) == 1 for each in digests.values()):
            raise InputError(
                f"hpa_bench_sweep varies {name}, and the chart renders the same objects for each value. "
                "Check the name against `helm show values`, and that no other value turns that part off."
            )


def _check_generator(plan: Plan, playbook: Playbook) -> None:
    """Starts Locust for the first variant, and for each other load that has a locustfile."""
    loads: dict[str, Result] = {}
    for variant in plan.variants:
        load, request = variant.settings.load, variant.settings.request
        if load.locustfile or not loads:
            options = load.options | {"request_timeout": request.request_timeout}
            loads[json.dumps(options)] = options
    for options in loads.values():
        playbook.call("hpa_generator", options)


def upload_options(context: Context) -> Result:
    results = context.settings.results
    places = {"run_dir": results.run_dir, "bucket": results.bucket, "bigquery_table": results.bigquery_table}
    return context.settings.account.options | places
