"""The step that removes what a cancelled or killed run left."""

from __future__ import annotations

from ..plan.plan import make_plan
from ..plan.playbook import Result
from ..plan.providers.base import Cluster
from . import deployed
from .checks import check_workload
from .context import Context


def tear_down(context: Context) -> Result:
    playbook = context.playbook
    plan = make_plan(playbook, teardown=True)
    settings = plan.settings
    if settings.provider.manages_clusters:
        settings.provider.remove_leftovers(settings.cluster_spec, playbook)
        return {}
    if settings.workload.deployed:
        deployed.restore(settings, playbook)
        return {}
    cluster = Cluster()
    settings.provider.present(settings.cluster_spec, cluster, playbook)
    namespace = settings.workload.namespace
    if not settings.results.run_id:  # A run's id finds its namespace by itself.
        namespace = check_workload(plan.variants[0], playbook)["workload"]["namespace"]
    options = {"state": "absent", "run_id": settings.results.run_id, "owner": settings.results.owner}
    removed = playbook.call("hpa_workload", cluster.connection | options | {"namespace": namespace})
    return {"objects": removed["objects"]}
