"""What the role's steps do for a service that is already deployed, in place of deploying and removing a workload."""

from __future__ import annotations

from ..model import words
from ..plan import identity
from ..plan.playbook import Playbook, Result
from ..plan.providers.base import Cluster
from ..plan.settings import Settings
from ..plan.variant import Variant
from .context import Context


def check(variant: Variant, playbook: Playbook) -> Result:
    """Find the workload, and have the server try any change of its HPA. It changes nothing."""
    settings = variant.settings
    options = _connection(settings, playbook) | _wanted(settings)
    return playbook.call("hpa_deployed", options, dry_run=True) | {"gpus": None}


def announce(checked: Result, context: Context) -> None:
    workload = checked["workload"]
    text = f"Found {checked['target']} in {workload['namespace']}"
    if workload["service"]:
        text += f", behind port {workload['port']} of the Service {workload['service']}"
    context.task.say(f"{text}.")


def prepare(context: Context) -> Result:
    """Give the HPA the settings of the run at hand. Returns the run's identity, and any spec that it must keep."""
    settings = context.variant.settings
    prepared = context.playbook.call("hpa_deployed", context.cluster.connection | _wanted(settings))
    change = settings.built_in.hpa_change.as_data()
    if prepared["changed"] and change:
        values = ", ".join(f"{name}={words.setting(value)}" for name, value in change.items())
        context.task.say(f"Set {values} on {settings.workload.deployed}. After a kill, teardown.yml puts it back.")
    return {"identity": identity.of_deployed(context.variant), "hpa_spec": prepared["hpa_spec"] if change else None}


def restore(settings: Settings, playbook: Playbook) -> None:
    playbook.call("hpa_deployed", _connection(settings, playbook) | _which(settings) | {"state": "restored"})


def _connection(settings: Settings, playbook: Playbook) -> Result:
    """The provider only connects, since it manages no clusters."""
    cluster = Cluster()
    settings.provider.present(settings.cluster_spec, cluster, playbook)
    return cluster.connection


def _which(settings: Settings) -> Result:
    namespace, _, name = (settings.workload.deployed or "").partition("/")
    return {"namespace": namespace, "hpa": name, "run_id": settings.results.run_id, "owner": settings.results.owner}


def _wanted(settings: Settings) -> Result:
    return _which(settings) | {
        "needs_service": not settings.request.url,
        "service": settings.workload.service,
        "port": settings.workload.port,
        "hpa_change": settings.built_in.hpa_change.as_data() or None,
    }
