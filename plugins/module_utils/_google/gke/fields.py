"""What a user wants is a flat mapping from dotted paths in an API resource to values. These compare it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import GoogleError

Same = Callable[[Any, Any], bool]  # of the wanted value and the one found


def dig(resource: Mapping[str, Any], path: str, default: Any = None) -> Any:
    value: Any = resource
    for key in path.split("."):
        if key not in value:
            return default
        value = value[key]
    return value


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for path, value in flat.items():
        *parents, key = path.split(".")
        inner = nested
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = value
    return nested


def equal(wanted: Any, found: Any) -> bool:
    """Whether the values are the same. Google leaves out what is false, zero or empty."""
    return bool(wanted == found or not (wanted or found))


def same_word(wanted: str, found: str | None) -> bool:
    return wanted.lower() == (found or "").lower()


def same_set(wanted: Iterable[str], found: Iterable[str] | None) -> bool:
    return set(wanted) == set(found or ())


def same_version(wanted: str, found: str | None) -> bool:
    """The word latest counts at creation only, or each of Google's releases would start an upgrade."""
    return wanted in ("latest", "-", found) or (found or "").startswith((f"{wanted}.", f"{wanted}-"))


def same_but_for(*added: str) -> Same:
    """For a mapping to which the server adds keys that start with any of `added`."""
    return lambda wanted, found: (
        wanted == {key: value for key, value in (found or {}).items() if key in wanted or not key.startswith(added)}
    )


@dataclass(frozen=True)
class Field:
    option: str
    path: str
    same: Same = equal
    # The request's body from the wanted value and the one found. None where GKE cannot change the field.
    update: Callable[[Any, Any], dict[str, Any]] | None = None
    request: str = ""  # Fields that share this are changed by one request.


@dataclass(frozen=True)
class Difference:
    field: Field
    wanted: Any
    found: Any

    @property
    def before(self) -> Any:
        """What was found, without the entries that are no difference because the server keeps them."""
        wanted, found, same = self.wanted, self.found, self.field.same
        if isinstance(wanted, dict) and isinstance(found, dict):
            return {
                key: value for key, value in found.items() if key in wanted or not same(wanted, wanted | {key: value})
            }
        if isinstance(wanted, list) and isinstance(found, list):
            return [each for each in found if each in wanted or not same(wanted, [*wanted, each])]
        return found

    @property
    def update(self) -> dict[str, Any]:
        assert self.field.update
        return self.field.update(self.wanted, self.found)


def differences(
    subject: str, fields: Iterable[Field], wanted: Mapping[str, Any], resource: Mapping[str, Any]
) -> list[Difference]:
    """Raises if any of them cannot be changed in place."""
    compared = [Difference(each, wanted[each.path], dig(resource, each.path)) for each in fields if each.path in wanted]
    differing = [each for each in compared if not each.field.same(each.wanted, each.found)]
    if fixed := [each for each in differing if each.field.update is None]:
        raise immutable(subject, fixed)
    return differing


def immutable(subject: str, fixed: list[Difference]) -> GoogleError:
    def told(each: Difference) -> str:
        if each.field.option == "metadata":  # Its values can be secret.
            return "metadata"
        return f"{each.field.option} from {'unset' if each.found is None else each.found} to {each.wanted}"

    return GoogleError(
        f"GKE cannot change this in {subject}: {'; '.join(map(told, fixed))}. "
        "Leave the option out, use another name, or delete it first with state: absent",
        "immutable",
        fields=[each.field.option for each in fixed],
    )
