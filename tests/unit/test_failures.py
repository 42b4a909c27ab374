"""An unforeseen exception names the module, its progress and the place, and never quotes its input."""

import errno
import json

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._failures import guarded

from tests.support.collection import copy_collection
from tests.support.playbook import run_tasks

MODULE = """
from ..module_utils._ansible import Module

def run(params, task):
    task.say("Logging in")
    task.waiting(f"Reading with {params['token']}")
    import json
    return json.loads(params["text"])

MODULE = Module({"text": {"type": "str"}, "token": {"type": "str", "no_log": True}}, run)
if __name__ == "__main__":
    MODULE.main()
"""
ACTION = """
from ..modules.broken import MODULE
from ..plugin_utils._action import ControllerAction

class ActionModule(ControllerAction):
    module = MODULE

    def arguments(self, args):
        return args if "token" in args else {}[args["text"]]
"""
TASKS = """
vars: {ansible_python_interpreter: "{{ ansible_playbook_python }}", ansible_async_dir: "{{ playbook_dir }}/async"}
ignore_errors: true
tasks:
  - {scalebench.kube.broken: &args {text: "{{ secret }}", token: "{{ token }}"}, register: here}
  - {scalebench.kube.broken: *args, register: apart, async: 60, poll: 1}
  - {scalebench.kube.broken: {text: "{{ secret }}"}, register: in_action}
  - copy: {content: "{{ [here, apart, in_action] | to_json }}", dest: "{{ playbook_dir }}/results.json"}
"""


@pytest.mark.parametrize("verbose", [False, True])
def test_on_both_paths_and_in_the_action(tmp_path, verbose):
    plugins, env = copy_collection(tmp_path)
    (plugins / "modules/broken.py").write_text(MODULE)
    (plugins / "action/broken.py").write_text(ACTION)
    variables = {"secret": "hunter2", "token": "swordfish"}
    _, output = run_tasks(TASKS, *(["-vvv"] if verbose else []), cwd=tmp_path, env=env, variables=variables)
    here, apart, in_action = results = json.loads((tmp_path / "results.json").read_text())
    for result in (here, apart):
        assert result["msg"].startswith(
            "broken stopped on an unexpected JSONDecodeError in run (plugins/modules/broken.py, line 8). "
            'It was at: "Reading with '
        )
    assert in_action["msg"].startswith(
        "broken stopped on an unexpected KeyError in arguments (plugins/action/broken.py, line 9)."
    )
    for result in results:
        assert result["failed"]
        assert "This is a bug in the scalebench.kube collection" in result["msg"]
        assert ("broken.py" in result.get("traceback", "")) == verbose
    assert ("Traceback (most recent call last)" in output) == verbose
    assert [secret for secret in variables.values() if secret in output + str(results)] == []


def fail(error):
    raise error


def test_a_foreseen_error_keeps_its_message_and_details():
    result = guarded("job", lambda: fail(InputError("No such file.", changed=True)), verbosity=3)
    assert result == {"failed": True, "changed": True, "msg": "No such file."}


def test_the_traceback_has_the_causes_and_none_of_their_text():
    secret = "hunter2"

    def work():
        try:
            fail(OSError(errno.ENOSPC, secret, secret))
        except OSError:
            int(secret)

    result = guarded("job", work, verbosity=3)
    assert "It had shown no progress yet." in result["msg"]
    assert "OSError (No space left on device)\n\nThat led to:" in result["traceback"]
    assert result["traceback"].endswith("ValueError\n")
    assert secret not in str(result)


@pytest.mark.parametrize("error", [KeyboardInterrupt, LookupError])
def test_an_interrupt_passes_and_so_does_what_the_caller_names(error):
    with pytest.raises(error):
        guarded("job", lambda: fail(error), let_through=(LookupError,))
