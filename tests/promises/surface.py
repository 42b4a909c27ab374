"""The public surface of this checkout, by name. To store that of a release:

PYTHONPATH=collections .venv/bin/python -m tests.promises.surface > tests/promises/releases/COMMIT/surface.json
"""

import importlib
import json
import tempfile
from pathlib import Path

import yaml

from tests.support.playbook import ROOT, run_tasks

PLUGINS = "ansible_collections.scalebench.kube.plugins"
PLAN = """
tasks:
  - scalebench.kube.hpa_plan:
    vars: {hpa_bench_provider: gke, hpa_bench_location: us-central1-a, hpa_bench_build_image: true}
    check_mode: true
    register: planned
  - ansible.builtin.copy: {dest: plan.json, content: "{{ planned.plan | to_json }}"}
"""


def surface():
    """For an option, also what a playbook may rely on: its type, default, choices and aliases."""
    found = {}
    for path in sorted((ROOT / "plugins/modules").glob("[!_]*.py")):
        found |= _module(path.stem)
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        for entry, spec in yaml.safe_load(path.read_text())["argument_specs"].items():
            found[f"role {path.parts[-3]} {entry}"] = {}
            found |= _options(f"role {path.parts[-3]} {entry} option ", spec["options"])
    for path in sorted([*ROOT.glob("playbooks/*.yml"), *ROOT.glob("rbac/*.yml")]):
        found[f"file {path.relative_to(ROOT)}"] = {}
    for group, members in yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"].items():
        found |= {f"action group {group} {member}": {} for member in members}
    return found | {f"module hpa_plan returns plan.{key}": {} for key in sorted(key_paths(_plan()))}


def key_paths(value, prefix=""):
    """Every key at any depth, as in `steps[].phases.metrics_s`."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, prefix.removesuffix(".") + "[].")}
    if not isinstance(value, dict):
        return set()
    return {path for key, each in value.items() for path in (prefix + key, *key_paths(each, f"{prefix}{key}."))}


def _module(name):
    module = importlib.import_module(f"{PLUGINS}.modules.{name}")
    documentation = yaml.safe_load(module.DOCUMENTATION)
    options = documentation.get("options", {})
    for fragment in documentation.get("extends_documentation_fragment", ()):
        shared = importlib.import_module(f"{PLUGINS}.doc_fragments.{fragment.rpartition('.')[2]}")
        options = yaml.safe_load(shared.ModuleDocFragment.DOCUMENTATION)["options"] | options
    returns = _nested(f"module {name} returns ", yaml.safe_load(module.RETURN) or {})
    return {
        f"module {name}": {},
        **_options(f"module {name} option ", options),
        **{key: {"returns": entry["type"]} for key, entry in returns},
    }


def _options(prefix, options):
    kept = ("type", "elements", "default", "choices", "aliases", "required")
    return {name: {key: option[key] for key in kept if key in option} for name, option in _nested(prefix, options)}


def _nested(prefix, entries):
    for name, entry in entries.items():
        yield prefix + name, entry
        inner = entry.get("suboptions") or entry.get("options") or entry.get("contains") or {}
        yield from _nested(f"{prefix}{name}.", inner)


def _plan():
    with tempfile.TemporaryDirectory() as directory:
        code, output = run_tasks(PLAN, cwd=Path(directory))
        assert code == 0, output
        return json.loads(Path(directory, "plan.json").read_text())


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in surface().items())
    print("{\n" + ",\n".join(lines) + "\n}")
