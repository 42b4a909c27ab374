"""From a Helm chart or a kustomization to its objects, by the real programs. It changes no cluster and no file."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..._kube.client import Client
from ..._kube.documents import objects_in
from ..._kube.errors import ApiError
from ..._kube.resources import Object, api_root
from ..._local.control_plane import KUBERNETES
from ..._local.wait import Waiter
from ..._task import Deadline
from . import hooks
from .programs import output_of
from .values import Values, without_values

VARIES = "(varies)"


@dataclass(frozen=True, repr=False)
class Chart:
    source: str  # A folder, an archive, a URL, or a name in a repository.
    version: str | None
    repository: str | None
    release: str
    namespace: str
    values: Values


@dataclass(frozen=True)
class Capabilities:
    """What a chart sees of the cluster, in `.Capabilities`."""

    version: str
    apis: list[str]  # Such as `apps/v1` and `apps/v1/Deployment`. Helm adds the built-in groups to them.


# For the check before there is a cluster.
ASSUMED = Capabilities(
    KUBERNETES, ["apps/v1/Deployment", "apps/v1/StatefulSet", "autoscaling/v2/HorizontalPodAutoscaler"]
)


def capabilities_of(client: Client, deadline: Deadline) -> Capabilities:
    groups = client.request("GET", "/apis", deadline)["groups"]
    api_versions = ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]
    apis = list(api_versions)
    for api_version in api_versions:
        try:
            resources = client.once("GET", api_root(api_version))["resources"]
        except ApiError:  # An aggregated API that is down. Helm goes on without its kinds too.
            continue
        apis += (f"{api_version}/{each['kind']}" for each in resources if "/" not in each["name"])
    return Capabilities(client.request("GET", "/version", deadline)["gitVersion"], apis)


def of_chart(chart: Chart, capabilities: Capabilities, waiter: Waiter) -> list[Object]:
    """What `helm install` would create. The values go over standard input: a command line is public."""
    arguments = [
        "template",
        f"--namespace={chart.namespace}",
        f"--kube-version={capabilities.version}",
        *(f"--api-versions={api}" for api in capabilities.apis),
        "--include-crds",
        "--skip-tests",
        "--values=-",
    ]
    if chart.version:
        arguments.append(f"--version={chart.version}")
    if chart.repository:
        arguments.append(f"--repo={chart.repository}")
    arguments += ["--", chart.release, chart.source]
    values = json.dumps(chart.values, ensure_ascii=False).encode()
    try:
        printed = output_of("helm", arguments, chart.source, waiter, values)
    except InputError as error:
        raise InputError(without_values(str(error), chart.values)) from None
    return _installed(_without_pull_notes(printed), f"the chart {chart.source}")


def of_kustomization(folder: str, waiter: Waiter) -> list[Object]:
    return _installed(output_of("kustomize", ["build", folder], folder, waiter), f"the kustomization {folder}")


def common(first: Any, second: Any) -> Any:
    """What two renderings agree on. A chart may make a password or an annotation at random."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return {key: common(value, second[key]) for key, value in first.items()}
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return [common(*pair) for pair in zip(first, second, strict=True)]
    is_text = isinstance(first, str) and isinstance(second, str)
    return VARIES if is_text and first != second else first


def _without_pull_notes(printed: bytes) -> bytes:
    """Some releases of Helm print `Pulled:` and `Digest:` above the objects of a chart from a registry."""
    return re.sub(rb"\A((Pulled|Digest): .*\n)+", b"", printed)


def _installed(printed: bytes, origin: str) -> list[Object]:
    return [obj for obj in objects_in(printed, origin, generate_name=True) if hooks.is_installed(obj)]
