"""The one step of the role `cluster`, which offers the providers by themselves."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..._yaml import documents, read_bytes
from ..model import kinds
from ..model.setting import read
from ..plan.account import GoogleAccount
from ..plan.cluster import ClusterSettings
from ..plan.playbook import Result
from ..plan.providers.base import FACTS, Cluster, ClusterSpec, Provider
from ..plan.providers.registry import PROVIDERS
from .cluster import provide
from .context import Context

_PREFIX = "cluster_"
_SPEC = str(Path(__file__).parents[4] / "roles/cluster/meta/argument_specs.yml")


def manage_cluster(context: Context) -> Result:
    variables = _variables(context)
    provider = PROVIDERS[read(ClusterSettings, variables, _PREFIX).provider].for_cluster_role(variables)
    name = variables["name"] or ("scalebench" if provider.manages_clusters else None)
    account = read(GoogleAccount, variables, _PREFIX) if provider.uses_google_account else GoogleAccount()
    spec = ClusterSpec(name, str(variables["run_id"] or "") or None, str(variables["owner"] or ""), account)
    if kinds.choice("present", "absent").read(variables["state"], "cluster_state") == "present":
        cluster = Cluster()
        provider.reserve(spec, cluster, context.playbook)
        return provide(provider, spec, cluster, context)
    return _remove(provider, spec, context)


def _remove(provider: Provider, spec: ClusterSpec, context: Context) -> Result:
    """The facts about the cluster stay, but for its connection, and gain the time that its deletion took."""
    facts = {name: context.playbook.variable(_PREFIX + name) for name in FACTS}
    cluster = Cluster(**{name: value for name, value in facts.items() if value is not None})
    if provider.manages_clusters:
        context.on_failure["cluster"] = cluster.as_brief_data()
        provider.absent(spec, cluster, context.playbook)
        cluster.connection = {}
    return {"cluster": asdict(cluster), "secret": bool(cluster.connection)}


def _variables(context: Context) -> dict[str, Any]:
    """Only those that the role documents, so that no other variable has an effect."""
    names = documents(read_bytes(_SPEC), _SPEC)[0]["argument_specs"]["main"]["options"]
    return {name.removeprefix(_PREFIX): context.playbook.variable(name) for name in names}
