import importlib
import re

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._ansible import Module
from ansible_collections.scalebench.kube.plugins.module_utils._options import DURATION, WHOLE_DURATION

from tests.support.modules import call
from tests.support.playbook import ROOT

ECHO = Module(
    {
        "timeout": {**DURATION, "default": 300},
        "grace": {**WHOLE_DURATION},
        "name": {"type": "str"},
        "pools": {"type": "list", "elements": "dict", "options": {"delay": {**DURATION}}},
    },
    lambda params, task: params,
)


@pytest.mark.parametrize(("given", "seconds"), [(90, 90), (0.5, 0.5), ("90", 90), ("90s", 90), ("1m 30s", 90)])
def test_a_module_gets_each_duration_in_seconds(given, seconds):
    result = call(ECHO, timeout=given, name="10m", pools=[{"delay": given}, {}])
    assert result == {"timeout": seconds, "grace": None, "name": "10m", "pools": [{"delay": seconds}, {"delay": None}]}


def test_defaults_and_whole_seconds():
    assert call(ECHO)["timeout"] == 300
    assert [repr(call(ECHO, grace=given)["grace"]) for given in ("2m", -1)] == ["120", "-1"]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ({"timeout": "soon"}, "timeout must be a number of seconds, or a duration such as 90s or 2m, not 'soon'."),
        ({"timeout": None}, "timeout must be a number of seconds, or a duration such as 90s or 2m, not None."),
        ({"grace": "1500ms"}, "grace must be a whole number, not '1500ms'."),
        ({"pools": [{"delay": "inf"}]}, "pools.delay must be a number of seconds"),
    ],
)
def test_a_bad_duration_names_its_option(args, message):
    result = call(ECHO, **args)
    assert result["failed"]
    assert result["msg"].startswith(message)


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("plugins/modules/[!h]*.py")))
def test_no_duration_of_a_module_is_a_bare_number(name):
    module = importlib.import_module(f"ansible_collections.scalebench.kube.plugins.modules.{name}")
    spec = module.MODULE.argument_spec if hasattr(module, "MODULE") else {}
    durations = [option for option in spec if re.search("timeout|period|delay|resolution|backoff|_after", option)]
    assert [option for option in durations if spec[option]["type"] != "raw"] == []
