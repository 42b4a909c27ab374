import importlib

import pytest
import yaml

from tests.support.playbook import ROOT

PLUGINS = "ansible_collections.scalebench.kube.plugins"
# These two are action plugins alone.
MODULES = sorted({path.stem for path in (ROOT / "plugins/modules").glob("[!_]*.py")} - {"hpa_plan", "hpa_load_host"})


def essence(options):
    keys = ("type", "elements", "default", "choices", "required", "aliases")
    return {
        name: ({key: option.get(key) for key in keys}, essence(option.get("options") or option.get("suboptions") or {}))
        for name, option in options.items()
    }


@pytest.mark.parametrize("name", MODULES)
def test_the_documented_options_are_the_real_ones(name):
    module = importlib.import_module(f"{PLUGINS}.modules.{name}")
    documentation = yaml.safe_load(module.DOCUMENTATION)
    options = documentation.get("options", {})
    for fragment in documentation.get("extends_documentation_fragment", ()):
        shared = importlib.import_module(f"{PLUGINS}.doc_fragments.{fragment.rpartition('.')[2]}")
        options |= yaml.safe_load(shared.ModuleDocFragment.DOCUMENTATION)["options"]
    assert module.MODULE.name == name
    assert essence(options) == essence(module.MODULE.argument_spec)
    assert all(f"scalebench.kube.{name}" in example for example in yaml.safe_load(module.EXAMPLES)[:1])
    assert all("description" in each for each in yaml.safe_load(module.RETURN).values())
