"""Finds what the user's workload is made from: files, folders, kustomizations, a chart and its values."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from ..._errors import InputError
from ..._kube.manifest_yaml import manifest_documents
from ..._yaml import read_bytes
from .playbook import Playbook
from .workload import WorkloadSettings, is_template

_KUSTOMIZATION_FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
_SUFFIXES = (".yaml", ".yml", ".json", ".j2")
# A URL, or REPOSITORY/NAME.
_REMOTE_CHART = re.compile(r"\w+://.+|\w[\w.-]*/[\w-]+")


def with_sources_found(workload: WorkloadSettings, playbook: Playbook) -> WorkloadSettings:
    """With absolute paths. A folder among the manifests becomes its files, so any that is left is a kustomization."""
    manifests = [path for given in workload.manifests for path in _manifests(given, playbook)]
    values = [_values_file(each, playbook) if isinstance(each, str) else each for each in workload.values or ()]
    return replace(workload, manifests=manifests, chart=_chart(workload, playbook), values=values or None)


def _find(given: str, playbook: Playbook) -> Path | None:
    found = playbook.find(given, "file") or playbook.find(given, "folder")
    return Path(found) if found else None


def _manifests(given: str, playbook: Playbook) -> list[str]:
    path = _find(given, playbook)
    if path is None:
        raise InputError(f"hpa_bench_manifests names {given}, which is not a file or a folder.")
    if path.is_file():
        return [str(path.parent if path.name in _KUSTOMIZATION_FILES else path)]
    if any((path / name).is_file() for name in _KUSTOMIZATION_FILES):
        return [str(path)]
    if (path / "Chart.yaml").is_file():
        raise InputError(f"hpa_bench_manifests names {given}, which is a Helm chart. Give it as hpa_bench_chart.")
    files = [str(each) for each in sorted(path.iterdir()) if _is_manifest(each)]
    if not files:
        raise InputError(
            f"hpa_bench_manifests names the folder {given}, which holds no kustomization and no file that ends in "
            f"{', '.join(_SUFFIXES)}. Folders within it are not read: name them one by one."
        )
    return files


def _is_manifest(path: Path) -> bool:
    """As for `kubectl apply -f FOLDER`, a file of comments alone is passed over."""
    if not path.is_file() or path.name.startswith(".") or path.suffix.lower() not in _SUFFIXES:
        return False
    return is_template(path.name) or bool(manifest_documents(read_bytes(str(path)), str(path)))


def _values_file(given: str, playbook: Playbook) -> str:
    found = playbook.find(given, "file")
    if not found:
        raise InputError(f"hpa_bench_values names {given}, which is not a file.")
    return found


def _chart(workload: WorkloadSettings, playbook: Playbook) -> str | None:
    """A chart that is not on this machine is left for Helm to fetch."""
    given = workload.chart
    if not given or workload.chart_repository:
        return given
    path = _find(given, playbook)
    if path is None:
        if _REMOTE_CHART.fullmatch(given):
            return given
        raise InputError(
            f"hpa_bench_chart names {given}, which is not a folder or a file. For a chart in a repository, give "
            "REPOSITORY/NAME or a URL, or set hpa_bench_chart_repository."
        )
    if workload.chart_version:
        raise InputError(f"hpa_bench_chart_version chooses among a repository's charts, and {given} is a local one.")
    return str(path.parent if path.name == "Chart.yaml" else path)
