"""How a setting is declared. Its check, its documentation and its place in a record all follow from that.

A setting is a field of a frozen dataclass, which groups those that belong together:

    keep_alive: bool = setting(BOOLEAN, "Reuse connections.", default=False, sweepable=True)

Values are plain data, so that they pass between tasks and processes as JSON. Standard library only.
"""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Group = TypeVar("Group", bound="DataclassInstance")


@dataclass(frozen=True)
class Kind:
    """A setting's type and unit."""

    spec: Mapping[str, Any]  # As in an argument spec: type, elements, choices, options.
    read: Callable[[Any, str], Any]  # From what the user gave, and its name for errors, to the checked value.
    names: Literal["file", "folder"] | None = None  # If its values are paths of inputs, which must be found.


@dataclass(frozen=True)
class Setting:
    kind: Kind
    description: str  # In Ansible's markup. O(name) stands for another setting.
    default: Any = None
    sweepable: bool = False
    # Makes the value fit for output and the record, if it may hold a secret.
    hide: Callable[[Any], Any] | None = None
    # Whether runs that differ in it are no repeats of each other. A function gives what counts of the value.
    identity: bool | Callable[[Any], Any] = True

    @property
    def is_secret(self) -> bool:
        return self.hide is wholly

    @property
    def option(self) -> dict[str, Any]:
        """As an entry of an argument spec."""
        return dict(self.kind.spec) | ({} if self.default is None else {"default": self.default})

    def given(self, given: Any, name: str) -> Any:
        """The checked value, or None if it is unset. Blank text is unset, as a survey gives it."""
        if given is None or (isinstance(given, str) and not given.removeprefix("\ufeff").strip()):
            return None
        return self.kind.read(given, name)

    def read(self, given: Any, name: str) -> Any:
        value = self.given(given, name)
        return copy.deepcopy(self.default) if value is None else value

    def public(self, value: Any) -> Any:
        return self.hide(value) if self.hide and value is not None else value


def setting(
    kind: Kind,
    description: str,
    *,
    default: Any = None,
    sweepable: bool = False,
    hide: Callable[[Any], Any] | None = None,
    identity: bool | Callable[[Any], Any] = True,
) -> Any:
    """A dataclass's field. One that may hold a secret stays out of its repr."""
    declared = Setting(kind, description, default, sweepable, hide, identity)
    return dataclasses.field(
        default_factory=lambda: copy.deepcopy(default), repr=hide is None, metadata={"setting": declared}
    )


def wholly(value: Any) -> None:
    """As `hide`, for a value that is secret as a whole."""


def settings_of(group: DataclassInstance | type[DataclassInstance]) -> dict[str, Setting]:
    return {field.name: field.metadata["setting"] for field in dataclasses.fields(group) if "setting" in field.metadata}


def read(group: type[Group], given: Mapping[str, Any], prefix: str = "") -> Group:
    """The group's settings, checked. `prefix` makes their names those that the user knows."""
    return group(**{name: each.read(given.get(name), prefix + name) for name, each in settings_of(group).items()})


def public(group: DataclassInstance) -> dict[str, Any]:
    """The values without their secrets."""
    shown = {name: each for name, each in settings_of(group).items() if not each.is_secret}
    return {name: each.public(getattr(group, name)) for name, each in shown.items()}


def identity(group: DataclassInstance) -> dict[str, Any]:
    """What of these values counts in a run's identity, and None for what does not. It holds no secret."""
    found: dict[str, Any] = {}
    for name, each in settings_of(group).items():
        value = getattr(group, name)
        if value is None or not each.identity:
            found[name] = None
        elif callable(each.identity):
            found[name] = each.identity(value)
        else:
            found[name] = each.public(value)
    return found


def options_of(group: type[DataclassInstance]) -> dict[str, dict[str, Any]]:
    """The group as a module's options."""
    return {name: _undocumented(each.option) for name, each in settings_of(group).items()}


def _undocumented(option: Mapping[str, Any]) -> dict[str, Any]:
    """A module's argument spec takes no descriptions, which the keys of a dictionary have."""
    found = {key: value for key, value in option.items() if key != "description"}
    if "options" in found:
        found["options"] = {name: _undocumented(each) for name, each in found["options"].items()}
    return found
