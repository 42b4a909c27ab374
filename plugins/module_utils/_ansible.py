"""Runs a job as an Ansible module. The only file of module_utils that imports Ansible.

It also holds the private names of Ansible's that the module's side uses: `_diff`, `_verbosity`, `no_log_values`,
`_load_params`, `_log_invocation` and `_return_formatted`. Those of the controller's side are in
plugin_utils/_ansible_internals.py.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule, missing_required_lib

from ._failures import guarded
from ._options import with_home_expanded, with_seconds
from ._origin import controllers_home, enter_controllers_directory
from ._task import Task

Params = dict[str, Any]
Result = dict[str, Any]


def missing(libraries: tuple[str, ...]) -> list[str]:
    return [name for name in libraries if importlib.util.find_spec(name) is None]


def masked(value: Any, secrets: set[str]) -> Any:
    """The value with each secret blanked, at any depth.

    Ansible's own function for this is deprecated from 2.22 on, and its successor is not in 2.19.
    """
    if isinstance(value, dict):
        return {key: masked(each, secrets) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [masked(each, secrets) for each in value]
    if isinstance(value, str):
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            value = value.replace(secret, "********")
    return value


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
    # Options whose defaults are only for something new. `run` gets None for each that the task does not name.
    none_unless_named: tuple[str, ...] = ()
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
        named: Collection[str] | None = None,
    ) -> Result:
        """Run the module. Whatever goes wrong becomes a failed result.

        The work is cancelled once `parent`, by default the present one, is no longer this process's parent.
        `named` are the options that the task gives, by default all in `params`.
        """
        if absent := missing(self.requires):
            return {"failed": True, "msg": missing_required_lib(", ".join(absent))}
        unnamed = {name: None for name in self.none_unless_named if name not in (params if named is None else named)}
        parent = parent or os.getppid()
        task = Task(check_mode=check_mode, diff=diff, show=show, cancelled=lambda: os.getppid() != parent)
        return guarded(
            self.name,
            lambda: self.run(with_seconds(self.argument_spec, params) | unnamed, task),
            doing=lambda: task.last_line,
            verbosity=verbosity,
        )

    def main(self) -> None:
        """Run the module in a process of its own, as Ansible starts it."""
        with controllers_home():
            module = _DiscreetModule(argument_spec=self.argument_spec, supports_check_mode=True, **self.rules)
            params = with_home_expanded(self.argument_spec, module.params)

        def work() -> Result:
            enter_controllers_directory(self.argument_spec, params)
            return self.call(
                params,
                check_mode=module.check_mode,
                diff=module._diff,
                show=module.debug,
                verbosity=module._verbosity,
                named=module.named,
            )

        result = guarded(self.name, work, verbosity=module._verbosity)
        if module.no_log_values:
            result = masked(result, module.no_log_values)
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

    def _load_params(self) -> None:
        super()._load_params()
        self.named = set(self.params)  # Before the defaults are filled in.

    def _log_invocation(self) -> None:
        pass

    def _return_formatted(self, kwargs: Result) -> None:
        super()._return_formatted({**kwargs, "invocation": {}})
