"""The settings of the load: its stages, and where it comes from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..load.engine.user_limits import check_users
from ..load.profiles import read_profile
from ..load.remote import origin
from ..load.remote.job import LOAD_NODES
from ..load.source import load_of
from ..model import kinds
from ..model.setting import setting
from ..model.stages import SHIPPED, stages_of
from ..model.traffic import TrafficSettings
from .playbook import Playbook
from .providers.base import Provider


@dataclass(frozen=True)
class LoadSettings(TrafficSettings):
    profile: str | None = setting(
        kinds.TEXT,
        "V(quick), V(step), V(spike), V(rampup), or a YAML file with stages. By default V(quick), or V(rampup) for "
        "V(perfkit).",
        sweepable=True,
        identity=lambda profile: profile if profile in SHIPPED else None,  # Of a file, the stages count.
    )
    stages: list[dict[str, Any]] | None = setting(
        kinds.list_of(kinds.DICTIONARY),
        "The load, in place of a profile. Each stage has C(duration), C(rate) or C(users), and perhaps C(drain) or "
        "C(evict). A C(rate) may ramp C(to) another, and have C(arrivals) of V(poisson) with a C(seed).",
        sweepable=True,
    )
    locustfile: str | None = setting(
        kinds.FILE,
        "Your own locustfile. It needs stages, or a C(LoadTestShape). A C(rate) is then in tasks a second.",
        sweepable=True,
        identity=False,  # hpa_measure counts its content.
    )
    load_from: str | None = setting(
        kinds.choice("controller", "hosts", "pods"),
        "Where the load comes from: this machine, O(load_hosts), or pods on nodes apart from the workload. By default "
        "V(hosts) if any are named, else V(pods) on Google Cloud, else V(controller).",
    )
    load_workers: int = setting(
        kinds.whole_number(),
        "Processes that send load, each on one core. On each machine, or in all for V(pods).",
        default=1,
    )
    load_hosts: list[str] = setting(
        kinds.list_of(kinds.TEXT),
        "Hosts and groups of the inventory that send the load. Ansible's SSH settings for each apply.",
        default=[],
    )
    load_image: str | None = setting(
        kinds.TEXT,
        "For V(pods), an image with Locust. By default C(docker.io/locustio/locust) in this machine's version.",
    )
    load_node_selectors: dict[str, str] | None = setting(
        kinds.LABELS,
        "For V(pods), labels that their nodes must have. Equal C(NoSchedule) taints are tolerated. Without it, the "
        "providers on Google Cloud add nodes for them.",
    )
    needs_nodes_for: int = 0  # So many workers run on nodes that the provider is to add.
    traffic_read_as: str | None = None  # How the traffic's file was read.

    @property
    def options(self) -> dict[str, Any]:
        """For a module that generates the load. It reads a traffic file itself, since a curve can be large."""
        return {"stages": None if self.traffic else self.stages, "traffic": self.traffic, "locustfile": self.locustfile}

    @property
    def drains(self) -> bool:
        return any("drain" in stage for stage in self.stages or ())

    @property
    def disrupts(self) -> bool:
        return self.drains or any("evict" in stage for stage in self.stages or ())


def with_stages(load: LoadSettings, default_profile: str, playbook: Playbook) -> LoadSettings:
    """With the profile's stages, or those given, checked. There are none where a locustfile's shape gives them."""
    sources = [name for name in ("profile", "stages", "traffic") if getattr(load, name) is not None]
    if len(sources) > 1:
        raise InputError(f"hpa_bench_{sources[0]} and hpa_bench_{sources[1]} both give the load. Set only one.")
    if load.traffic:
        return load
    if load.stages is None and not load.locustfile:
        load = replace(load, profile=load.profile or default_profile)
    given = _profile(load.profile, playbook) if load.profile else load.stages
    stages = stages_of(given, load.locustfile, load.profile or "hpa_bench_stages")
    return replace(load, stages=[dict(stage.as_data()) for stage in stages])


def with_traffic_read(load: LoadSettings, playbook: Playbook) -> LoadSettings:
    """With the file's absolute path, the one stage that plays it, and how it was read."""
    if not load.traffic:
        return load
    path = playbook.find(load.traffic["file"], "file")
    if not path:
        raise InputError(f"hpa_bench_traffic names {load.traffic['file']}, which is not a file.")
    read = load_of({"traffic": load.traffic | {"file": path}}, "hpa_bench_")
    return replace(load, traffic=read.traffic, stages=read.stage_settings, traffic_read_as=read.description)


def _profile(name: str, playbook: Playbook) -> Any:
    if name in SHIPPED:
        return SHIPPED[name]
    path = playbook.find(name, "file")
    if not path:
        raise InputError(
            f"hpa_bench_profile is {name}, which is no shipped profile and no file. {nearest(name, SHIPPED)}"
        )
    return read_profile(path)


def with_origin(load: LoadSettings, provider: Provider, playbook: Playbook) -> LoadSettings:
    """With the place that the load comes from, and its groups of hosts spelt out."""
    load_from = load.load_from or ("hosts" if load.load_hosts else provider.default_load_from)
    load = replace(load, load_from=load_from, load_hosts=_hosts(load.load_hosts, playbook.groups))
    settings = asdict(load)
    origin.check(settings, "hpa_bench_")
    check_users(load.stages or (), origin.process_count(settings), built_in=not load.locustfile, prefix="hpa_bench_")
    if load_from == "pods" and provider.adds_load_nodes and not load.load_node_selectors:
        return replace(load, load_node_selectors={LOAD_NODES: "true"}, needs_nodes_for=load.load_workers)
    return load


def _hosts(names: Sequence[str], groups: Mapping[str, Sequence[str]]) -> list[str]:
    known = {host: [host] for host in ("localhost", *groups.get("all", ()))} | {**groups}
    hosts: list[str] = []
    for name in filter(None, names):
        if name not in known:
            raise InputError(
                f"hpa_bench_load_hosts names {name}, which is no host or group of the inventory. {nearest(name, known)}"
            )
        if not known[name]:
            raise InputError(f"hpa_bench_load_hosts names the group {name}, which has no hosts.")
        hosts += known[name]
    return list(dict.fromkeys(hosts))
