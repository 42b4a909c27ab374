"""What planning and the roles' steps need of the playbook that runs them. An action plugin provides it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, Protocol

from ..._errors import ScalebenchError

Result = dict[str, Any]


class ModuleFailedError(ScalebenchError):
    """A module's failure, with its message. The rest of its result stays out of the step's."""

    def __init__(self, result: Result) -> None:
        super().__init__(result["msg"])
        self.result = result


class Playbook(Protocol):
    @property
    def check_mode(self) -> bool: ...

    @property
    def on_controller(self) -> bool:
        """Whether the task's host is the machine of `ansible-playbook`."""

    @property
    def pid(self) -> int:
        """The process of `ansible-playbook`."""

    @property
    def groups(self) -> Mapping[str, Sequence[str]]:
        """The inventory's hosts, by group."""

    @property
    def has_become_password(self) -> bool: ...

    @property
    def is_verbose(self) -> bool: ...

    def variable_names(self) -> Collection[str]: ...

    def variable(self, name: str, others: Mapping[str, Any] | None = None) -> Any:
        """Its value as plain data, or None if it is not defined. `others` are variables over the play's."""

    def registered(self, name: str) -> Any:
        """A variable that the role itself has set, as it is: it holds no templates, and may be large."""

    def find(self, path: str, kind: Literal["file", "folder"]) -> str | None:
        """The absolute path of an input: in the working directory, else beside the playbook or in its `files`."""

    def render(self, path: str, variables: Mapping[str, Any]) -> str:
        """A template's output, with those variables over the play's."""

    def require(self, *libraries: str) -> None:
        """Fail with advice unless these Python libraries are installed."""

    def validate(self, module: str, options: Mapping[str, Any], what: str) -> dict[str, Any]:
        """The options as that module of this collection would read them. `what` names them in an error."""

    def call(self, module: str, options: Mapping[str, Any], *, as_root: bool = False, dry_run: bool = False) -> Result:
        """Run a module of this collection. Options that are None are left out. A failure raises ModuleFailedError."""
