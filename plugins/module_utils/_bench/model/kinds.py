"""The types of settings. Each also takes its value as text, which is all that a survey or `-e name=value` can give."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ... import _values
from ..._errors import InputError
from ..._kube.labels import check_labels
from ..._names import nearest
from ..._values import ANY, PLAIN, SECONDS, Range, Unit
from .setting import Kind

_DAY_SECONDS = 24 * 3600
# Ansible's own form of a dictionary, `a=1 b=2`, on one line.
_PAIRS = re.compile(r"[\w./-]+=.*")


def _trimmed(text: str) -> str:
    return text.removeprefix("\ufeff").strip()


def _text(given: Any, name: str) -> str:
    if isinstance(given, dict | list):
        raise InputError(f"{name} must be text, not a {'list' if isinstance(given, list) else 'dictionary'}.")
    return _trimmed(_values.as_text(given))


def _path(given: Any, name: str) -> str:
    return os.path.expanduser(os.path.expandvars(_text(given, name)))  # noqa: PTH111 - Path raises for an unknown user


def _unchanged(given: Any, name: str) -> Any:
    return _trimmed(given) if isinstance(given, str) and "\n" not in given.strip() else given


TEXT = Kind({"type": "str"}, _text)
RAW = Kind({"type": "raw"}, _unchanged)
BOOLEAN = Kind({"type": "bool"}, _values.boolean)
PATH = Kind({"type": "path"}, lambda given, name: str(Path(_path(given, name)).absolute()))
FILE = Kind({"type": "path"}, _path, names="file")
FOLDER = Kind({"type": "path"}, _path, names="folder")


def number(within: Range = ANY, unit: Unit = PLAIN) -> Kind:
    """Ansible's own types take no unit, so one with a unit is documented as raw."""
    spec = {"type": "float" if unit is PLAIN else "raw"}
    return Kind(spec, lambda given, name: _values.number(given, name, within, unit))


def whole_number(within: Range = ANY, unit: Unit = PLAIN) -> Kind:
    spec = {"type": "int" if unit is PLAIN else "raw"}
    return Kind(spec, lambda given, name: _values.whole_number(given, name, within, unit))


TIMEOUT = number(Range(0, _DAY_SECONDS, open_low=True), SECONDS)
WAIT = number(Range(0, _DAY_SECONDS), SECONDS)


def then(kind: Kind, check: Callable[[Any, str], Any]) -> Kind:
    """The kind with a further check, which returns the value."""

    def read(given: Any, name: str) -> Any:
        value = kind.read(given, name)
        return None if value is None else check(value, name)

    return replace(kind, read=read)


def choice(*choices: str) -> Kind:
    def check(value: str, name: str) -> str:
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
        return value

    return replace(then(TEXT, check), spec={"type": "str", "choices": list(choices)})


def matching(pattern: str, rule: str) -> Kind:
    def check(value: str, name: str) -> str:
        if not re.fullmatch(pattern, value):
            raise InputError(f"{name} must be {rule}, not {value!r}.")
        return value

    return then(TEXT, check)


def _from_yaml(text: str, name: str, wanted: type, *, words_as_text: bool = False) -> Any:
    """An error does not quote the text, which may be secret."""
    from ..._yaml import typed_documents  # A load worker imports this file, and may lack PyYAML.

    found = typed_documents(text.removeprefix("\ufeff"), name, words_as_text=words_as_text)
    if not found:
        return None
    if len(found) == 1 and isinstance(found[0], dict | wanted):
        return found[0] if isinstance(found[0], wanted) else found
    if wanted is dict:
        raise InputError(f"{name} must be one dictionary in YAML or JSON, as in key: value")
    raise InputError(f"{name} must be one list in YAML or JSON, as in - key: value")


def untyped_list(text: str, name: str) -> list[Any]:
    """A list of dictionaries that has been read once, again with its numbers as YAML reads them and not as typed."""
    from ..._yaml import documents

    (found,) = documents(text.removeprefix("\ufeff"), name)
    return found if isinstance(found, list) else [found]


def _from_pairs(text: str, name: str) -> dict[str, str]:
    words = shlex.shlex(text, posix=True)
    words.whitespace, words.whitespace_split, words.commenters = ", ", True, ""
    try:
        return dict(word.split("=", 1) for word in words)
    except ValueError:
        raise InputError(f"{name} must be pairs such as a=1 b='x y', or a dictionary in YAML or JSON.") from None


def _dictionary(given: Any, name: str, *, words_as_text: bool = False) -> dict[str, Any] | None:
    if isinstance(given, dict):
        return given
    if not isinstance(given, str):
        raise InputError(f"{name} must be a dictionary.")
    if _PAIRS.fullmatch(_trimmed(given)):
        return _from_pairs(_trimmed(given), name)
    found: dict[str, Any] | None = _from_yaml(given, name, dict, words_as_text=words_as_text)
    return found


DICTIONARY = Kind({"type": "dict"}, _dictionary)
# One whose values are text to their reader, so that `NO` is Norway.
TEXT_DICTIONARY = Kind({"type": "dict"}, lambda given, name: _dictionary(given, name, words_as_text=True))
LABELS = then(TEXT_DICTIONARY, check_labels)


def list_of(element: Kind) -> Kind:
    def read(given: Any, name: str) -> list[Any] | None:
        if isinstance(given, str):
            given = _list_from_text(given, name, of_dictionaries=element.spec["type"] == "dict")
        if given is None:
            return None
        return [element.read(each, name) for each in (given if isinstance(given, list) else [given])]

    spec = {**element.spec, "type": "list", "elements": element.spec["type"]}
    return Kind(spec, read, element.names)


def _list_from_text(given: str, name: str, *, of_dictionaries: bool) -> Any:
    text = _trimmed(given)
    if of_dictionaries and _PAIRS.fullmatch(text):
        return text.split(",")
    if of_dictionaries or text.startswith(("[", "- ")):
        return _from_yaml(given, name, list, words_as_text=not of_dictionaries)
    return [each.strip() for each in re.split(r"[,\n]", text) if each.strip()]


@dataclass(frozen=True)
class Key:
    """One of the fixed keys of a dictionary."""

    kind: Kind
    description: str
    required: bool = False


def dictionary_of(keys: Mapping[str, Key]) -> Kind:
    """Keys that are unset are left out."""

    def check(given: dict[str, Any], name: str) -> dict[str, Any]:
        for key in given:
            if key not in keys:
                raise InputError(f"{name} has the unknown key {key}. {nearest(key, keys)}")
        found = {}
        for key, each in keys.items():
            if given.get(key) not in (None, ""):
                found[key] = each.kind.read(given[key], f"{name}.{key}")
            elif each.required:
                raise InputError(f"{name} has no {key}.")
        return found

    options = {key: {"description": each.description, **each.kind.spec} for key, each in keys.items()}
    for key, each in keys.items():
        if each.required:
            options[key]["required"] = True
    return replace(then(DICTIONARY, check), spec={"type": "dict", "options": options})
