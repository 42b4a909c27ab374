"""A variant's manifests and job, with its templates, chart and kustomizations rendered."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._kube.resources import HPAS, Object
from ..._yaml import read_bytes
from ..workload.manifests import DEFAULT_NAMESPACE, gather
from ..workload.values import Values, merged, read_values, secrets_in
from . import built_in_manifests, chart_values
from .playbook import Playbook, Result
from .providers.base import FACTS, Cluster
from .variant import Variant
from .workload import is_template

_NOT_BUILT_YET = "not-built-yet"
_DEFAULT_RELEASE = "bench"
_AUTOSCALERS = (HPAS.kind, "ScaledObject")


@dataclass(frozen=True, repr=False)
class Manifests:
    """They may hold secrets."""

    definition: list[Any]
    files: list[str]
    job: str | None
    job_file: str | None
    stable_definition: list[Any]  # Without what a chart makes at random.
    secrets: list[str]  # Among the chart's values.
    hpa_change: dict[str, Any] | None  # For the user's HPA. The built-in one is made with its settings.

    @property
    def options(self) -> dict[str, Any]:
        """For hpa_workload."""
        return {name: getattr(self, name) for name in ("definition", "files", "job", "job_file", "hpa_change")}

    @property
    def stable_objects(self) -> list[Object]:
        """Equal for two renderings of the same input."""
        return gather(self.stable_definition, self.files)


def template_variables(variant: Variant, cluster: Cluster) -> dict[str, Any]:
    """What a template sees beside the play's variables. Before there is a cluster, the images are placeholders."""
    built = cluster.built_image or (_NOT_BUILT_YET if variant.settings.provider.builds_image else "")
    facts = {f"cluster_{name}": getattr(cluster, name) for name in FACTS}
    return {"hpa_bench_built_image": built} | facts | variant.template_variables


def render(variant: Variant, cluster: Cluster, playbook: Playbook) -> Manifests:
    workload, variables = variant.settings.workload, template_variables(variant, cluster)
    definition: list[Any]
    if workload.is_users:
        definition = [playbook.render(path, variables) for path in workload.manifests if is_template(path)]
    else:
        built_in = variant.settings.built_in
        definition = built_in_manifests.objects(built_in, built_in.image or cluster.built_image or cluster.python_image)
    kustomizations = [path for path in workload.manifests if Path(path).is_dir()]
    rendered = [playbook.call("_render", {"kustomization": path}) for path in kustomizations]
    values = _values(variant, variables, playbook)
    if workload.chart:
        rendered.append(_render_chart(variant, values, cluster, playbook))
    job = playbook.render(workload.job, variables) if workload.job and is_template(workload.job) else None
    return Manifests(
        definition=definition + [obj for each in rendered for obj in each["objects"]],
        files=[path for path in workload.manifests if not is_template(path) and path not in kustomizations],
        job=job,
        job_file=workload.job if job is None else None,
        stable_definition=definition + [obj for each in rendered for obj in each["stable"]],
        secrets=secrets_in(values),
        hpa_change=variant.settings.built_in.hpa_change.as_data() if workload.is_users else None,
    )


def _values(variant: Variant, variables: dict[str, Any], playbook: Playbook) -> Values:
    """The setting's layers, and over them the single values of the sweep."""
    layers = []
    for each in variant.settings.workload.values or ():
        if isinstance(each, dict):
            layers.append(each)
        else:
            content = playbook.render(each, variables) if is_template(each) else read_bytes(each)
            layers.append(read_values(content, each))
    layers += (chart_values.as_layer(name, value) for name, value in variant.swept_values.items())
    return merged(layers)


def _render_chart(variant: Variant, values: Values, cluster: Cluster, playbook: Playbook) -> Result:
    workload = variant.settings.workload
    chart = {
        "source": workload.chart,
        "version": workload.chart_version,
        "repository": workload.chart_repository,
        "release": workload.release or _DEFAULT_RELEASE,
        "namespace": workload.namespace or DEFAULT_NAMESPACE,
        "values": values,
    }
    rendered = playbook.call("_render", cluster.connection | {"chart": chart, "ask_cluster": bool(cluster.connection)})
    if not workload.manifests and not any(obj["kind"] in _AUTOSCALERS for obj in rendered["objects"]):
        raise InputError(
            "With these values the chart has no HorizontalPodAutoscaler. Turn it on in hpa_bench_values, in most "
            "charts by {autoscaling: {enabled: true}}, or give one in hpa_bench_manifests."
        )
    return rendered
