"""Gives planning and the roles' steps the play's variables and files, and runs this collection's modules for them."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from ansible.errors import AnsibleError
from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.template import trust_as_template
from ansible.utils.display import Display

from ..module_utils._ansible import Module, Result, missing
from ..module_utils._bench.plan.playbook import ModuleFailedError
from ..module_utils._errors import HostError, InputError
from ..module_utils._origin import origin_variables
from ._action import InController, playbook_pid
from ._ansible_internals import find_file, plain, with_module_defaults

# sudo drops these, and downloads need them.
_DOWNLOAD_VARIABLES = (
    *("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)


class PlaybookAction(InController):
    """Implements `Playbook`, of module_utils/_bench/plan/playbook.py."""

    def begin(self, task_vars: dict[str, Any] | None) -> None:
        self._variables = task_vars or {}
        self.changed = False
        self.diffs: list[dict[str, Any]] = []

    @property
    def check_mode(self) -> bool:
        return bool(self._task.check_mode)

    @property
    def on_controller(self) -> bool:
        host = self._task.delegate_to or self._variables["inventory_hostname"]
        return self._connection.transport == "local" or host in ("localhost", "127.0.0.1")

    @property
    def pid(self) -> int:
        return playbook_pid()

    @property
    def groups(self) -> Mapping[str, Sequence[str]]:
        return dict(plain(self._variables["groups"]))

    @property
    def has_become_password(self) -> bool:
        in_variables = {"ansible_become_password", "ansible_become_pass"} & self._variables.keys()
        return bool(self._play_context.become_pass or in_variables)

    @property
    def is_verbose(self) -> bool:
        return bool(Display().verbosity)

    def variable_names(self) -> Collection[str]:
        return self._variables.keys()

    def variable(self, name: str, others: Mapping[str, Any] | None = None) -> Any:
        if name not in self._variables:
            return None
        templar = self._templar
        if others:
            templar = templar.copy_with_new_env(available_variables=self._variables | dict(others))
        try:
            return plain(templar.template({name: self._variables[name]})).get(name)  # `omit` drops the key.
        except AnsibleError as error:
            raise InputError(f"The variable {name} has no value: {error}") from None

    def registered(self, name: str) -> Any:
        return self._variables.get(name)

    def find(self, path: str, kind: Literal["file", "folder"]) -> str | None:
        is_there = Path.is_file if kind == "file" else Path.is_dir
        found = Path(os.path.expanduser(path))  # noqa: PTH111 - Path raises for an unknown user
        if not is_there(found):
            try:
                found = Path(find_file(self, "files", path))
            except AnsibleError:
                return None
        return str(found.absolute()) if is_there(found) else None

    def render(self, path: str, variables: Mapping[str, Any]) -> str:
        lookup = "lookup('ansible.builtin.template', _scalebench_path, template_vars=_scalebench_variables)"
        arguments = {"_scalebench_path": path, "_scalebench_variables": dict(variables)}
        try:
            return plain(self._templar.evaluate_expression(trust_as_template(lookup), local_variables=arguments)) or ""
        except AnsibleError as error:
            raise InputError(f"The template {path} cannot be rendered: {error}") from None

    def require(self, *libraries: str) -> None:
        if absent := missing(libraries):
            raise HostError(missing_required_lib(", ".join(absent)))

    def validate(self, module: str, options: Mapping[str, Any], what: str) -> dict[str, Any]:
        found = _module(module)
        self.require(*found.requires)
        checked = ArgumentSpecValidator(found.argument_spec, **found.rules).validate(dict(options))
        if checked.error_messages:
            raise InputError(f"{what}: {' '.join(checked.error_messages)}")
        return dict(checked.validated_parameters)

    def call(self, module: str, options: Mapping[str, Any], *, as_root: bool = False, dry_run: bool = False) -> Result:
        name = f"scalebench.kube.{module}"
        args = with_module_defaults(self, name, {key: value for key, value in options.items() if value is not None})
        if not self.on_controller:
            result = self._execute_on_host(name, args, as_root=as_root, dry_run=dry_run)
        elif as_root and os.geteuid() != 0:
            result = self._execute_as_root(name, args)
        else:
            result = self.run_here(_module(module), args, check_mode=self.check_mode or dry_run)
        if not dry_run:
            self._note(result)
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def _note(self, result: Result) -> None:
        self.changed |= bool(result.get("changed"))
        diff = result.get("diff") or []
        self.diffs += diff if isinstance(diff, list) else [diff]

    def _execute_on_host(self, name: str, args: dict[str, Any], *, as_root: bool, dry_run: bool) -> Result:
        become, check_mode = self._connection.become, self._task.check_mode
        self._connection.set_become_plugin(become if as_root else None)
        self._task.check_mode = check_mode or dry_run
        try:
            return dict(self._execute_module(module_name=name, module_args=args, task_vars=self._variables))
        finally:
            self._connection.set_become_plugin(become)
            self._task.check_mode = check_mode

    def _execute_as_root(self, name: str, args: dict[str, Any]) -> Result:
        """By Ansible's module path and the task's `become`. No other module of a step runs under that."""
        variables = self._variables | {"ansible_python_interpreter": sys.executable}
        self._pass_on(origin_variables() | _for_root())
        return dict(self._execute_module(module_name=name, module_args=args, task_vars=variables))


def _for_root() -> dict[str, str]:
    """A proxy's URL with a password stays behind, since sudo's command line is public."""
    downloads = {name: os.environ.get(name, "") for name in _DOWNLOAD_VARIABLES}
    kept = {name: value for name, value in downloads.items() if value and "@" not in value}
    return kept | {"PYTHONDONTWRITEBYTECODE": "1"}  # Root must leave no files in the user's virtual environment.


def _module(name: str) -> Module:
    found: Module = importlib.import_module(f"..modules.{name}", __package__).MODULE
    return found
