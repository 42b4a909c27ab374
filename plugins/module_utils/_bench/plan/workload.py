"""The settings of the workload, whether it is the user's or the built-in one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from ..._errors import InputError
from ..._kube.labels import DNS_LABEL, DNS_SUBDOMAIN
from ..model import kinds
from ..model.secrets import masked
from ..model.setting import setting
from . import chart_values

# Only the user's own manifests leave these open.
FOR_MANIFESTS = ("scale_target", "service", "port")
FOR_A_CHART = ("values", "chart_version", "chart_repository", "release")


def _without_password(source: str, name: str) -> str:
    if "://" in source and "@" in urlsplit(source).netloc:
        raise InputError(
            f"{name} holds a login, which would show in Helm's command line. "
            "Use `helm repo add` or `helm registry login`."
        )
    return source


@dataclass(frozen=True)
class WorkloadSettings:
    deployed: str | None = setting(
        kinds.matching(f"{DNS_LABEL}/{DNS_SUBDOMAIN}", "an HPA as NAMESPACE/NAME, such as shop/checkout"),
        "An HPA whose workload already runs in an existing cluster, as C(NAMESPACE/NAME). The run then deploys and "
        "deletes nothing, and starts from the steady state that it finds.",
    )
    allow_hpa_changes: bool | None = setting(
        kinds.BOOLEAN,
        "Let the run change the HPA that O(deployed) names, to O(target_cpu), O(metric_targets), O(min_replicas), "
        "O(max_replicas) and O(behavior). It is put back afterwards, and by C(teardown.yml) after a kill.",
        identity=False,
    )
    namespace: str | None = setting(
        kinds.matching(DNS_LABEL, "at most 63 lower-case letters, digits and inner dashes"),
        "The namespace that the run creates and deletes. Manifests that name another are moved to it. By default the "
        "manifests' own, else C(fib).",
        identity=False,
    )
    manifests: list[str] = setting(
        kinds.list_of(replace(kinds.FILE, names=None)),  # sources.py finds them, since they may be folders.
        "Files, folders and kustomizations with your own workload, HPA and Service, in place of the built-in ones. "
        "Files that end in C(.j2) are templates.",
        default=[],
        sweepable=True,
        identity=False,  # Their objects count, and not their paths.
    )
    chart: str | None = setting(
        kinds.then(kinds.TEXT, _without_password),
        "A Helm chart with your own workload, HPA and Service: a folder, an archive, an C(oci://) or C(https://) URL, "
        "or a name in a repository. Any O(manifests) are deployed with it.",
        sweepable=True,
        hide=masked,
        identity=False,  # As for the manifests.
    )
    chart_version: str | None = setting(
        kinds.TEXT, "The version of a chart in a repository. By default the latest.", sweepable=True
    )
    chart_repository: str | None = setting(
        kinds.then(kinds.TEXT, _without_password),
        "The URL of the repository in which O(chart) is a name.",
        hide=masked,
        identity=False,
    )
    release: str | None = setting(
        kinds.matching(DNS_LABEL, "lower-case letters, digits and inner dashes"),
        "The name of the chart's release, from which most charts name their objects. By default C(bench).",
    )
    values: list[Any] | None = setting(
        chart_values.KIND,
        "The chart's values: a dictionary, a file, or a list of those in which the later ones win. Files that end in "
        "C(.j2) are templates. O(sweep) varies single values, such as C(values.autoscaling.maxReplicas).",
        sweepable=True,
        hide=chart_values.public_layers,
        identity=False,  # What they render counts.
    )
    scale_target: str | None = setting(
        kinds.TEXT,
        "Where your manifests have several HPAs, the target of the one to measure, such as C(Deployment/web).",
    )
    service: str | None = setting(
        kinds.TEXT, "Where your manifests or a deployed workload have several Services, the one to send load to."
    )
    port: str | int | None = setting(kinds.RAW, "Where that Service has several ports, the name or number of one.")
    job: str | None = setting(
        kinds.FILE,
        "A file with a job of any kind that M(scalebench.kube.job) knows, to seed or warm the workload. It runs in the "
        "run's namespace once the workload is ready, and before the load. One that ends in C(.j2) is a template.",
        identity=False,  # As for the manifests.
    )
    ready_timeout: float = setting(
        kinds.TIMEOUT,
        "How long to wait for the workload's steady state, in seconds or such as V(10m).",
        default=600,
        identity=False,
    )
    tail_timeout: float | None = setting(
        kinds.WAIT,
        "How long to keep watching after the load, until the pods and nodes are back at their first number, in seconds "
        "or such as V(10m). They count in the run's cost. If they are not seen to be back, that is a lower bound. By "
        "default 0, or 10 minutes in C(hpa_tune.yml).",
        identity=False,
    )

    @property
    def is_users(self) -> bool:
        """Whether the run deploys the user's own objects."""
        return bool(self.manifests or self.chart)

    @property
    def is_built_in(self) -> bool:
        return not (self.is_users or self.deployed)

    @property
    def templates(self) -> list[str]:
        paths = (*self.manifests, *(self.values or ()), self.job)
        return [path for path in paths if isinstance(path, str) and is_template(path)]


def is_template(path: str) -> bool:
    return path.endswith(".j2")
