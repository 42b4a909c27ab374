"""The steps of one run."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ..model.resolution import SYNC_PERIOD_SECONDS
from ..plan import identity, manifests, public, resume
from ..plan.playbook import ModuleFailedError, Result
from ..workload.manifests import gather
from . import deployed, progress, reuse, settling
from .cloud import note_operations
from .context import Context


def deploy(context: Context) -> Result:
    """Begin a run. Returns the identity of its workload, and what the next run needs to know."""
    first_began = context.result_of("deploy").get("first_began") or context.task.clock.now()
    progress.announce_run(context, first_began)
    if context.settings.results.resume:
        resume.set_aside(context.run)
    prepare = deployed.prepare if context.settings.workload.deployed else _deploy_workload
    return prepare(context) | {"first_began": first_began}


def _deploy_workload(context: Context) -> Result:
    """Deploy it in place of any earlier run's, and run its job."""
    workload, results, names = context.variant.settings.workload, context.settings.results, _names(context)
    rendered = manifests.render(context.variant, context.cluster, context.playbook)
    coming = reuse.Deployed(
        run_dir=context.run.run_dir or "",
        namespace=names["namespace"],
        hpa=names["hpa"],
        others=reuse.digest_without_hpa(rendered, names["hpa"]),
    )
    coming["hpa"] = reuse.make_room(context, coming)
    firsts = settling.before_deploying(context, coming)
    common = context.cluster.connection | {"namespace": names["namespace"], "timeout": workload.ready_timeout}
    options = reuse.with_hpa_renamed(rendered, names["hpa"], coming["hpa"]) | {
        "run_id": results.run_id,
        "owner": results.owner,
        "secrets": rendered.secrets,
        "hpa_change": rendered.hpa_change,
        "scale_target": workload.scale_target,
        "needs_service": False,
        "wait": bool(workload.job) or settling.has_spare_pods(gather(rendered.definition, rendered.files)),
    }
    context.playbook.call("hpa_workload", common | options)
    if workload.job:
        job = {"definition": rendered.job, "src": rendered.job_file, "cleanup": "on_success"}
        context.playbook.call("job", common | job)
    found = identity.of_variant(context.variant, rendered, names["hpa"], context.cluster, context.playbook)
    found["settings"]["hpa"] = names["hpa"]  # The name that a later run's HPA gets does not count.
    return {"identity": found, "deployed": coming, "firsts": firsts}


def measure(context: Context) -> Result:
    settings, run, names = context.variant.settings, context.run, _names(context)
    load = settings.load
    settle_timeout = settings.series.settle_timeout if context.run_index else 0
    options = {
        "namespace": names["namespace"],
        "hpa": context.result_of("deploy").get("deployed", names)["hpa"],
        "service": names["service"],
        "port": names["port"],
        "deployed": bool(settings.workload.deployed),
        "hpa_spec": context.result_of("deploy").get("hpa_spec"),
        **asdict(settings.guard),
        **load.options,
        "load_from": load.load_from,
        "load_workers": load.load_workers,
        "load_image": load.load_image,
        "load_node_selectors": load.load_node_selectors,
        "load_hosts": [each["host"] for each in context.result_of("load_hosts").get("results", ())],
        "ready_timeout": settings.workload.ready_timeout + run.start_delay + settle_timeout,
        "tail_timeout": settings.workload.tail_timeout,
        "max_nodes": settling.max_nodes(context),
        "start_delay": run.start_delay,
        "start_delay_period": None if settings.provider.longest_period else SYNC_PERIOD_SECONDS,
        "run_dir": run.run_dir,
        "owner": settings.results.owner,
        "metadata": context.cluster.metadata | (settings.results.metadata or {}),
        "settings": public.of_run(context.plan, run) | {"namespace": names["namespace"]},
        "identity": context.result_of("deploy")["identity"],
    }
    try:
        measured = context.playbook.call("hpa_measure", context.cluster.connection | asdict(settings.request) | options)
    except ModuleFailedError as failure:
        context.on_failure["guard_tripped"] = failure.result.get("guard_tripped", False)
        note_operations(context)
        raise
    note_operations(context)
    progress.announce_result(context)
    return {"record": measured["record"]}


def _names(context: Context) -> dict[str, Any]:
    return dict(context.result_of("checks")["workloads"][context.run_index])
