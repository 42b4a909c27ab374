"""The files that Ansible reads the settings' documentation from, made from the settings' declarations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._bench.model.guard import GuardLimits
from plugins.module_utils._bench.model.objective import Criteria
from plugins.module_utils._bench.model.request import Request
from plugins.module_utils._bench.model.search import SearchSettings
from plugins.module_utils._bench.model.setting import Setting, settings_of
from plugins.module_utils._bench.model.traffic import TrafficSettings
from plugins.module_utils._bench.plan.settings import DECLARED, PREFIX

ROOT = Path(__file__).parents[1]
_NOTE = "# Made from the settings' declarations by `make reference`. Do not edit it."
_AUTHOR = "scalebench.kube maintainers"
_MAIN = [
    "Prepares a cluster and a workload, sends load, records how the autoscaler answers, and cleans up.",
    "Sets C(hpa_bench_summary) and C(hpa_bench_samples), and fails if a run is invalid or misses a threshold.",
    "Of several runs, those hold the last one's summary and all samples. C(hpa_bench_summaries) has every summary, "
    "and C(hpa_bench_comparison) the result of M(scalebench.kube.hpa_compare).",
    "Any other variable that begins with C(hpa_bench_) is an error. An empty string means unset, and a list or a "
    "dictionary may be YAML or JSON text.",
    "In check mode it only checks the settings.",
]
_TUNE = [
    "Runs the current settings, fits a model, searches for the cheapest settings that meet the objective, and runs "
    "those and the current ones for real. It leaves C(tune.html), C(tune.json) and C(hpa-patch.yaml).",
    "It takes the settings of C(main), but for a sweep and for resuming. It also sets C(hpa_bench_answer).",
]
_TEARDOWN = [
    "Give it the run's variables. It removes the local cluster, or from an existing one the namespace if a run "
    "created it. It puts back a deployed HPA that a run changed.",
    "On Google Cloud it deletes, by label, what your runs left in the location's region.",
]
_FRAGMENT = '''{note}

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
{text}"""
'''


class _Dumper(yaml.SafeDumper):
    """Indents lists, as ansible-lint wants."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def files() -> dict[Path, str]:
    return {
        ROOT / "roles/hpa_bench/meta/argument_specs.yml": f"---\n{_NOTE}\n{_role()}",
        ROOT / "plugins/doc_fragments/request.py": _fragment(settings_of(Request)),
        ROOT / "plugins/doc_fragments/guard.py": _fragment(settings_of(GuardLimits)),
        ROOT / "plugins/doc_fragments/traffic.py": _fragment(settings_of(TrafficSettings)),
        ROOT / "plugins/doc_fragments/search.py": _fragment(settings_of(SearchSettings)),
        ROOT / "plugins/doc_fragments/objective.py": _fragment(settings_of(Criteria)),
    }


def _role() -> str:
    options = _options(DECLARED, PREFIX)
    entries = {
        "main": ("Benchmark a Horizontal Pod Autoscaler", _MAIN),
        "tune": ("Recommend settings for the autoscaler, and prove them", _TUNE),
        "teardown": ("Remove what a cancelled run left", _TEARDOWN),
    }
    specs = {
        name: {"short_description": title, "description": text, "author": _AUTHOR, "options": options}
        for name, (title, text) in entries.items()
    }
    return _dump({"argument_specs": specs})


def _fragment(declared: Mapping[str, Setting]) -> str:
    options = _options(declared, "")
    for option in options.values():
        if "options" in option:  # A module's documentation has another word for them than a role's.
            option["suboptions"] = option.pop("options")
    return _FRAGMENT.format(note=_NOTE, text=textwrap.dedent(_dump({"options": options})))


def _options(declared: Mapping[str, Setting], prefix: str) -> dict[str, Any]:
    options = {}
    for name, each in declared.items():
        description = re.sub(r"\bO\(", f"O({prefix}", each.description)
        options[prefix + name] = _unshared({"description": description, **each.option})
    return options


def _unshared(value: Any) -> Any:
    """A copy in which nothing occurs twice, so that YAML needs no anchors for it."""
    if isinstance(value, Mapping):
        return {key: _unshared(each) for key, each in value.items()}
    return [_unshared(each) for each in value] if isinstance(value, list) else value


def _dump(value: Any) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=100))
