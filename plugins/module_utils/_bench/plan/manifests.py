"""A variant's manifests and job, with its templates rendered."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from . import built_in_manifests
from .playbook import Playbook
from .providers.base import FACTS, Cluster
from .variant import Variant
from .workload import is_template

_NOT_BUILT_YET = "not-built-yet"


@dataclass(frozen=True, repr=False)
class Manifests:
    """Under the names of hpa_workload's options. They may hold secrets."""

    definition: list[Any]
    files: list[str]
    job: str | None
    job_file: str | None


def template_variables(variant: Variant, cluster: Cluster) -> dict[str, Any]:
    """What a template sees beside the play's variables. Before there is a cluster, the images are placeholders."""
    built = cluster.built_image or (_NOT_BUILT_YET if variant.settings.provider.builds_image else "")
    facts = {f"cluster_{name}": getattr(cluster, name) for name in FACTS}
    return {"hpa_bench_built_image": built} | facts | variant.template_variables


def render(variant: Variant, cluster: Cluster, playbook: Playbook) -> Manifests:
    workload, variables = variant.settings.workload, template_variables(variant, cluster)
    definition: list[Any]
    if workload.manifests:
        definition = [playbook.render(path, variables) for path in workload.manifests if is_template(path)]
    else:
        built_in = variant.settings.built_in
        definition = built_in_manifests.objects(built_in, built_in.image or cluster.built_image or cluster.python_image)
    files = [path for path in workload.manifests if not is_template(path)]
    if workload.job and is_template(workload.job):
        return Manifests(definition, files, playbook.render(workload.job, variables), None)
    return Manifests(definition, files, None, workload.job)
