"""The one place where a job's result or error becomes a task's result."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from ._failures import guarded
from ._task import Task

Params = dict[str, Any]
Result = dict[str, Any]


def missing(libraries: tuple[str, ...]) -> list[str]:
    return [name for name in libraries if importlib.util.find_spec(name) is None]


def _declaring_file() -> str:
    """The name of the file that calls `Module(...)`. Its `__name__` will not do: Ansible runs it as `__main__`."""
    return Path(sys._getframe(2).f_code.co_filename).stem


@dataclass(frozen=True)
class Module:
    """A module as data, so that both Ansible's module path and our action plugin can run it.

    `run` imports its job package itself, after `requires` has been checked.
    """

    argument_spec: Mapping[str, Any]
    run: Callable[[Params, Task], Result]
    requires: tuple[str, ...] = ()
    rules: Mapping[str, Any] = field(default_factory=dict)  # mutually_exclusive, required_one_of, ...
    name: str = field(default_factory=_declaring_file)

    def call(
        self,
        params: Params,
        *,
        check_mode: bool,
        diff: bool,
        show: Callable[[str], None],
        parent: int | None = None,
        verbosity: int = 0,
    ) -> Result:
        """Run the module. Whatever goes wrong becomes a failed result.

        The work is cancelled once `parent`, by default the present one, is no longer this process's parent.
        """
        if absent := missing(self.requires):
            return {"failed": True, "msg": missing_required_lib(", ".join(absent))}
        parent = parent or os.getppid()
        task = Task(check_mode=check_mode, diff=diff, show=show, cancelled=lambda: os.getppid() != parent)
        return guarded(self.name, lambda: self.run(params, task), doing=lambda: task.last_line, verbosity=verbosity)

    def main(self) -> None:
        module = _DiscreetModule(argument_spec=self.argument_spec, supports_check_mode=True, **self.rules)
        result = self.call(
            module.params,
            check_mode=module.check_mode,
            diff=module._diff,
            show=module.debug,
            verbosity=module._verbosity,
        )
        for warning in result.pop("warnings", ()):
            module.warn(warning)
        if result.pop("failed", False):
            module.fail_json(**result)
        module.exit_json(**result)


class _DiscreetModule(AnsibleModule):
    """Keeps the arguments out of the result and the system log.

    A kubeconfig or a manifest can hold secrets, and `no_log` on it would blank each of its words
    wherever they stand in the result.
    """

    def _log_invocation(self) -> None:
        pass

    def _return_formatted(self, kwargs: Result) -> None:
        super()._return_formatted({**kwargs, "invocation": {}})
