"""The steps that provide the benchmark's cluster, and remove what the run made."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial

from ..._errors import ScalebenchError
from ..plan.playbook import Result
from ..plan.providers.base import Cluster, ClusterSpec, Provider
from . import deployed
from .context import Context, attempt_all


def reserve_cluster(context: Context) -> Result:
    provider = context.settings.provider.sized_for([variant.settings for variant in context.plan.variants])
    cluster = Cluster()
    provider.reserve(context.settings.cluster_spec, cluster, context.playbook)
    return {"cluster": cluster.as_brief_data()}


def start_cluster(context: Context) -> Result:
    return provide(context.settings.provider, context.settings.cluster_spec, context.cluster, context)


def provide(provider: Provider, spec: ClusterSpec, cluster: Cluster, context: Context) -> Result:
    """Whatever goes wrong, the result says how far the cluster came."""
    try:
        provider.present(spec, cluster, context.playbook)
    finally:
        context.on_failure["cluster"] = cluster.as_brief_data()
    return {"cluster": asdict(cluster), "secret": provider.has_secret_connection}


def clean_up(context: Context) -> Result:
    """Delete the cluster if the run created it, and else only the workload."""
    provider, spec, cluster = context.settings.provider, context.settings.cluster_spec, context.cluster
    deletes_cluster = cluster.created and not context.settings.cluster.keep_cluster
    if not deletes_cluster and (cluster.created or cluster.connection):
        notice = provider.kept_notice(spec, cluster)
        if notice:
            context.task.say(notice)
    try:
        attempt_all(
            partial(_delete_cluster if deletes_cluster else _remove_any_workload, context),
            partial(provider.remove_extras, spec, cluster, context.playbook),
        )
    finally:
        context.on_failure["cluster"] = {"created": cluster.created, "lifecycle": cluster.lifecycle}
    if deletes_cluster:
        cluster.connection = {}
    return {"cluster": asdict(cluster), "secret": provider.has_secret_connection}


def _delete_cluster(context: Context) -> None:
    provider, cluster = context.settings.provider, context.cluster
    deleted = provider.absent(context.settings.cluster_spec, cluster, context.playbook)
    if cluster.connection and not deleted:  # Without a connection, its creation may never have begun.
        raise ScalebenchError(
            f"The run created the cluster {cluster.metadata['container_cluster_name']}, and the cleanup found none to "
            "delete. Unless someone else has deleted it, it is still there and must be deleted by hand."
        )


def _remove_any_workload(context: Context) -> None:
    if context.settings.workload.deployed:
        if context.settings.workload.allow_hpa_changes:
            deployed.restore(context.settings, context.playbook)
    elif context.result_of("deploy") or (context.settings.results.resume and context.cluster.connection):
        for namespace in dict.fromkeys(each["namespace"] for each in context.result_of("checks")["workloads"]):
            remove_workload(context, namespace)


def remove_workload(context: Context, namespace: str) -> None:
    options = {"state": "absent", "run_id": context.settings.results.run_id, "namespace": namespace}
    context.playbook.call("hpa_workload", context.cluster.connection | options)
