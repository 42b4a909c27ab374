"""Every use that the controller's side makes of a name that Ansible keeps private, or does not document.

Any release of ansible-core may rename one, so each has a test in tests/unit/test_ansible_internals.py. Those of the
module's side are in module_utils/_ansible.py.
"""

from __future__ import annotations

import json
from typing import Any

from ansible.executor.module_common import _apply_action_arg_defaults
from ansible.module_utils.common.arg_spec import ValidationResult
from ansible.module_utils.common.json import Direction, get_module_encoder
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.plugins.connection import ConnectionBase


def find_file(action: ActionBase, folder: str, name: str) -> str:
    """Look for a file or a folder as `copy` does: in `folder` of the role, then beside the playbook.

    Raises AnsibleError, which lists the places, if it is in none.
    """
    return str(action._find_needle(folder, name))


def hidden(result: dict[str, Any]) -> dict[str, Any]:
    """The result, marked so that no callback shows it. `register` still gets all of it."""
    return result | {"_ansible_no_log": True}


def with_module_defaults(action: ActionBase, module_fqcn: str, args: dict[str, Any]) -> dict[str, Any]:
    """`args` on top of the task's `module_defaults` for another module, those of its action groups included."""
    return dict(_apply_action_arg_defaults(module_fqcn, action._task, args, action._templar))


def task_environment(action: ActionBase) -> dict[str, str]:
    """The variables that `environment` sets on the task and on all that is around it."""
    variables: dict[str, Any] = {}
    action._compute_environment_string(variables)
    return {name: str(value) for name, value in variables.items()}


def run_on_host(action: ActionBase, command: str) -> tuple[str, str]:
    """Run a shell command over the task's connection, without `become`. Returns its output and its errors."""
    done = action._low_level_execute_command(command, sudoable=False)
    return done["stdout"], done["stderr"]


def ssh_command(connection: ConnectionBase, program: str) -> list[str]:
    """The command that the ssh connection would run, up to the host's name."""
    return [word.decode() for word in connection._build_command(program, "ssh")]


def no_log_values(checked: ValidationResult) -> set[str]:
    """The values of the options that are marked `no_log`."""
    return set(checked._no_log_values)


def task_id(task: Task) -> str:
    """The same for all the items of a loop."""
    return str(task._uuid)


def plain(value: Any) -> Any:
    """Built-in types in place of Ansible's tagged ones, as a module would receive them."""
    return json.loads(json.dumps(value, cls=get_module_encoder("legacy", Direction.CONTROLLER_TO_MODULE)))
