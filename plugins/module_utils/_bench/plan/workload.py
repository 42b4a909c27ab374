"""The settings of the workload, whether it is the user's or the built-in one."""

from __future__ import annotations

from dataclasses import dataclass

from ..._kube.labels import DNS_LABEL
from ..model import kinds
from ..model.setting import setting

# Only the user's own manifests leave these open.
FOR_MANIFESTS = ("scale_target", "service", "port")


@dataclass(frozen=True)
class WorkloadSettings:
    namespace: str | None = setting(
        kinds.matching(DNS_LABEL, "at most 63 lower-case letters, digits and inner dashes"),
        "The namespace that the run creates and deletes. By default the manifests' own, else C(fib).",
        identity=False,
    )
    manifests: list[str] = setting(
        kinds.list_of(kinds.FILE),
        "Files with your own workload, HPA and Service, in place of the built-in ones. Those that end in C(.j2) are "
        "templates.",
        default=[],
        sweepable=True,
        identity=False,  # Their objects count, and not their paths.
    )
    scale_target: str | None = setting(
        kinds.TEXT,
        "Where your manifests have several HPAs, the target of the one to measure, such as C(Deployment/web).",
    )
    service: str | None = setting(
        kinds.TEXT, "Where your manifests have several LoadBalancer or NodePort Services, the one to send load to."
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

    @property
    def templates(self) -> list[str]:
        return [path for path in (*self.manifests, self.job) if path and is_template(path)]


def is_template(path: str) -> bool:
    return path.endswith(".j2")
