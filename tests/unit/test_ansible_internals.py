"""Each private name of Ansible's that we use still does what we need, in a real playbook."""

import ast
import json
import re

import pytest
from ansible.module_utils.basic import AnsibleModule
from ansible.plugins.action import ActionBase
from ansible_collections.scalebench.kube.plugins.module_utils._ansible import _DiscreetModule

from tests.support.collection import copy_collection
from tests.support.playbook import ROOT, run_tasks

ACTION = """
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ..plugin_utils import _ansible_internals as internals

class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        ssh = self._shared_loader_obj.connection_loader.get("ssh", self._play_context)
        ssh.set_options(direct={"port": 2299, "ssh_args": ""})
        checked = ArgumentSpecValidator({"key": {"no_log": True}, "name": {}}).validate({"key": "k3y", "name": "n"})
        tagged = self._task.args["tagged"]
        return internals.hidden({
            "marker": "never" + "-shown",
            "file": internals.find_file(self, "files", "needle"),
            "defaults": internals.with_module_defaults(self, "scalebench.kube.drain", {"host": "given"}),
            "other_defaults": internals.with_module_defaults(self, "scalebench.kube.hpa_report", {}),
            "environment": internals.task_environment(self),
            "command": internals.run_on_host(self, "echo out; echo err >&2"),
            "ssh": internals.ssh_command(ssh, "ssh"),
            "no_log": sorted(internals.no_log_values(checked)),
            "id": internals.task_id(self._task),
            "plain": [type(tagged[0]) is str, type(internals.plain(tagged)[0]) is str],
        })
"""
MODULE = """
from ..module_utils._ansible import Module

def run(params, task):
    return {"wants_diff": task.diff}

if __name__ == "__main__":
    Module({"text": {"type": "str"}}, run).main()
"""
TASKS = """
vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}", word: templated}
environment: {OF_PLAY: 1}
module_defaults:
  group/scalebench.kube.k8s: {context: "{{ word }}", host: of-group, proxy: of-group}
  scalebench.kube.drain: {proxy: of-module}
tasks:
  - {scalebench.kube.probe: {tagged: [text]}, environment: {OF_TASK: "{{ word }}"}, loop: [1, 2], register: loop}
  - {scalebench.kube.probe: {tagged: [text]}, register: alone}
  - {scalebench.kube.apart: {text: "{{ word | upper }}"}, register: apart, diff: true}
  - copy: {content: "{{ (loop.results + [alone, apart]) | to_json }}", dest: "{{ playbook_dir }}/results.json"}
    no_log: true
"""
# What Ansible's developer guide gives to action plugins.
DOCUMENTED = {"_task", "_connection", "_templar", "_loader", "_play_context", "_execute_module"}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    directory = tmp_path_factory.mktemp("internals")
    plugins, env = copy_collection(directory)
    (plugins / "action/probe.py").write_text(ACTION)
    (plugins / "modules/apart.py").write_text(MODULE)
    (directory / "files").mkdir()
    (directory / "files/needle").touch()
    code, output = run_tasks(TASKS, "-vvv", cwd=directory, env=env)
    assert code == 0, output
    return json.loads((directory / "results.json").read_text()), output


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("defaults", {"context": "templated", "host": "given", "proxy": "of-module"}),
        ("other_defaults", {}),
        ("environment", {"OF_PLAY": "1", "OF_TASK": "templated"}),
        ("command", ["out\n", "err\n"]),
        ("no_log", ["k3y"]),
        ("plain", [False, True]),
    ],
)
def test_the_controllers_side(played, key, expected):
    results, _ = played
    assert results[0][key] == expected


def test_a_file_is_found_and_the_ssh_command_has_the_connections_options(played):
    results, _ = played
    assert results[0]["file"].endswith("/files/needle")
    assert results[0]["ssh"][0] == "ssh"
    assert "Port=2299" in results[0]["ssh"]


def test_the_items_of_a_loop_share_an_id(played):
    (first, second, alone, _), _ = played
    assert first["id"] == second["id"] != alone["id"]


def test_a_hidden_result_is_registered_and_not_shown(played):
    results, output = played
    assert results[0]["marker"] == "never-shown"
    assert "never-shown" not in output


def test_the_modules_side_sees_diff_mode_and_keeps_its_arguments_out_of_the_output(played):
    results, output = played
    assert results[-1]["wants_diff"] is True
    assert "TEMPLATED" not in output


@pytest.mark.parametrize("name", ["_load_params", "_log_invocation", "_return_formatted"])
def test_what_the_modules_side_overrides_exists(name):
    assert name in vars(AnsibleModule)
    assert name in vars(_DiscreetModule)


def test_no_other_file_of_the_controllers_side_uses_a_private_name():
    private = {name for name in dir(ActionBase) if re.match("_[a-z]", name)} - DOCUMENTED
    files = {*ROOT.glob("plugins/action/*.py"), *ROOT.glob("plugins/plugin_utils/*.py")}
    found = [
        f"{path.name}: {ast.unparse(node)}"
        for path in files - {ROOT / "plugins/plugin_utils/_ansible_internals.py"}
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr) and node.attr not in DOCUMENTED
        if node.attr in private or ast.unparse(node.value) not in ("self", "os")
    ]
    assert found == []
