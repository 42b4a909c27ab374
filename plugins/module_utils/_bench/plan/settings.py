"""All settings of a benchmark, read from the role's variables. Each is declared in the file of its group."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from ..._errors import InputError
from ..model.guard import GuardLimits
from ..model.objective import Criteria
from ..model.request import Request
from ..model.setting import Setting, settings_of
from .account import GoogleAccount
from .built_in import BuiltInSettings
from .cluster import ClusterSettings
from .load import LoadSettings
from .playbook import Playbook
from .providers.base import ClusterSpec, Provider
from .providers.registry import PROVIDERS
from .results import ResultSettings
from .series import SeriesSettings
from .workload import WorkloadSettings

PREFIX = "hpa_bench_"
# The variables that the role sets.
_OUTPUTS = ("summary", "summaries", "samples", "comparison", "built_image", "answer")


@dataclass(frozen=True)
class Settings:
    cluster: ClusterSettings
    provider: Provider
    account: GoogleAccount
    workload: WorkloadSettings
    built_in: BuiltInSettings
    request: Request
    load: LoadSettings
    guard: GuardLimits
    criteria: Criteria
    series: SeriesSettings
    results: ResultSettings

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Settings:
        """From checked values by name. Those that it lacks get their defaults."""
        provider = values.get("provider") or ClusterSettings().provider
        groups = {
            name: group(**{key: values[key] for key in settings_of(group) if key in values})
            for name, group in _groups(PROVIDERS[provider]).items()
        }
        return cls(**groups)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Settings:
        """The reverse of `dataclasses.asdict`."""
        groups = _groups(PROVIDERS[data["cluster"]["provider"]])
        return cls(**{name: group(**data[name]) for name, group in groups.items()})

    def __iter__(self) -> Iterator[Any]:
        """The groups."""
        return iter(vars(self).values())

    @property
    def cluster_spec(self) -> ClusterSpec:
        return ClusterSpec(self.cluster.cluster_name, self.results.run_id, self.results.owner, self.account)


def _groups(provider: type) -> dict[str, Any]:
    return {
        "cluster": ClusterSettings,
        "provider": provider,
        "account": GoogleAccount,
        "workload": WorkloadSettings,
        "built_in": BuiltInSettings,
        "request": Request,
        "load": LoadSettings,
        "guard": GuardLimits,
        "criteria": Criteria,
        "series": SeriesSettings,
        "results": ResultSettings,
    }


def _declared() -> dict[str, Setting]:
    found = settings_of(ClusterSettings)
    for provider in PROVIDERS.values():
        found |= settings_of(provider)
    for group in _groups(Provider).values():
        found |= settings_of(group)
    return found


# Every setting, by its name without the prefix.
DECLARED = _declared()


def read_variables(playbook: Playbook) -> dict[str, Any]:
    """The checked value of each setting that the play sets."""
    check_names(playbook.variable_names())
    values = {name: each.given(playbook.variable(PREFIX + name), PREFIX + name) for name, each in DECLARED.items()}
    return {name: value for name, value in values.items() if value is not None}


def check_names(variables: Collection[str]) -> None:
    """Refuse a mistyped setting. Ansible would ignore it, and the run would measure something else."""
    known = [PREFIX + name for name in DECLARED]
    for name in sorted(set(variables) - {*known, *(PREFIX + output for output in _OUTPUTS)}):
        has_a_typo_in_its_prefix = name.lower().startswith("hpa") and get_close_matches(name.lower(), known, cutoff=0.9)
        if name.startswith(PREFIX) or has_a_typo_in_its_prefix:
            meant = get_close_matches(name.lower().removeprefix(PREFIX), DECLARED, n=1)
            hint = f"Did you mean {PREFIX}{meant[0]}?" if meant else "See the role's documentation."
            raise InputError(f"{name} is not a setting of this role. {hint}")


def with_files_found(values: Mapping[str, Any], playbook: Playbook) -> dict[str, Any]:
    """With the absolute path of each input file and folder."""

    def find(name: str, path: str) -> str:
        kind = DECLARED[name].kind.names or "file"
        found = playbook.find(path, kind)
        if not found:
            raise InputError(f"{PREFIX}{name} names {path}, which is not a {kind}.")
        return found

    found = dict(values)
    for name, value in values.items():
        if DECLARED[name].kind.names:
            found[name] = [find(name, each) for each in value] if isinstance(value, list) else find(name, value)
    return found
