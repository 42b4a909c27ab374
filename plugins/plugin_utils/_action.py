"""Runs a module's function in the controller, where it can show progress and starts at once."""

from __future__ import annotations

import multiprocessing
import os
import textwrap
from collections.abc import Callable
from typing import Any, ClassVar
from unittest.mock import patch

from ansible.errors import AnsibleError
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._ansible import Module, Result, masked, missing
from ..module_utils._failures import guarded
from ..module_utils._origin import origin_variables
from ._ansible_internals import no_log_values, task_environment
from ._ansible_internals import plain as plain
from ._events import show, within_limit


class InController(ActionBase):
    """An action that runs a module's function in its own process."""

    def guard(self, work: Callable[[], Result], *, doing: Callable[[], str] = str) -> Result:
        """The result of the action's own code, or a failed result for what it raises. `doing` names the step.

        Ansible's errors pass, since it words them itself and tells an unreachable host by them.
        """
        name = self._task.action.rpartition(".")[2]
        return guarded(name, work, doing=doing, verbosity=Display().verbosity, let_through=(AnsibleError,))

    def run_here(self, module: Module, args: dict[str, Any], *, check_mode: bool) -> Result:
        with patch.dict(os.environ, task_environment(self)):
            checked = ArgumentSpecValidator(module.argument_spec, **module.rules).validate(plain(args))
            secrets = no_log_values(checked)
            if checked.error_messages:
                result: Result = {"failed": True, "msg": " ".join(checked.error_messages)}
            else:
                result = module.call(
                    checked.validated_parameters,
                    check_mode=check_mode,
                    diff=bool(self._task.diff),
                    show=lambda line: self._show(masked(line, secrets)),
                    parent=playbook_pid(),
                    verbosity=Display().verbosity,
                    named=args,
                )
        if os.getppid() != playbook_pid():
            os._exit(1)  # Nobody reads the result, so a large one would block for ever, and a loop would go on.
        for warning in result.pop("warnings", ()):
            Display().warning(masked(warning, secrets))
        return dict(masked(result, secrets)) if secrets else result

    def _pass_on(self, variables: dict[str, str]) -> None:
        """Add to the task's `environment`, which is a list of dictionaries, or one alone."""
        given = self._task.environment or []
        self._task.environment = [*given, variables] if isinstance(given, list) else [given, variables]

    def _show(self, line: str) -> None:
        if not self._task.no_log:
            show(textwrap.indent(line, "  "))


class ControllerAction(InController):
    """`become`, `async`, other hosts and libraries missing on the controller take Ansible's usual module path."""

    module: ClassVar[Module]
    _supports_async = True

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        result = self.guard(lambda: self._run_module(task_vars), doing=lambda: "passing the task to the module")
        return within_limit(result, self._task)

    def _run_module(self, task_vars: dict[str, Any] | None) -> Result:
        args = self.arguments(dict(self._task.args))
        on_controller = self._connection.transport == "local"
        apart = self._connection.become or self._task.async_val or missing(self.module.requires)
        if on_controller and not apart:
            return self.run_here(self.module, args, check_mode=bool(self._task.check_mode))
        if on_controller:
            self._pass_on(origin_variables())
        result: Result = self._execute_module(module_args=args, task_vars=task_vars, wrap_async=self._task.async_val)
        return result

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        """A hook for what must happen on the controller, such as reading a file of the playbook."""
        return args


def playbook_pid() -> int:
    """As it was when this worker was forked. The playbook may have been killed since."""
    parent = multiprocessing.parent_process()
    return (parent and parent.pid) or os.getppid()
