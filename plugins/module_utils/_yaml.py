"""Reads the files that users write."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import yaml

from ._errors import InputError

MAX_BYTES = 16 << 20
MAX_VALUES = 2_000_000


class TooManyValuesError(Exception):
    """Raised while parsing, since merges with `<<` copy their values before the result can be measured."""


class _Loader(yaml.CSafeLoader):
    """Refuses a key given twice, where YAML would drop the first without a word."""

    _values = 0

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        self._values += len(node.value)
        if self._values > 2 * MAX_VALUES:  # Merged values pass here twice.
            raise TooManyValuesError

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TypedLoader(_Loader):
    """Leaves a number as text unless it is spelt the plain way. YAML would read 060 as 48, 1.10 as 1.1, 1:30 as 90."""


class _WordsLoader(_TypedLoader):
    """Also leaves `yes`, `NO` and `on` as text."""


def _as_text(loader: Any, node: yaml.Node) -> Any:
    return node.value


def _number_as_typed(loader: Any, node: yaml.Node) -> Any:
    value = yaml.CSafeLoader.yaml_constructors[node.tag](loader, node)
    return value if str(value) == node.value else node.value


def _boolean_as_typed(loader: Any, node: yaml.Node) -> Any:
    return {"true": True, "false": False}.get(node.value, node.value)


# Kubernetes reads a date or a lone "=" as text.
for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _as_text)
for _tag in ("int", "float"):
    _TypedLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", _number_as_typed)
_WordsLoader.add_constructor("tag:yaml.org,2002:bool", _boolean_as_typed)


def read_bytes(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def documents(content: str | bytes, origin: str) -> list[Any]:
    """The YAML or JSON documents that are not empty. Errors never quote the content, which may be secret."""
    return _load(content, origin, _Loader)


def typed_documents(content: str | bytes, origin: str, *, words_as_text: bool = False) -> list[Any]:
    """As `documents`, for settings: a value that YAML would change in reading stays the text that was typed."""
    return _load(content, origin, _WordsLoader if words_as_text else _TypedLoader)


def _load(content: str | bytes, origin: str, loader: type[_Loader]) -> list[Any]:
    return checked(content, origin, lambda: list(yaml.load_all(content, loader)))


def checked(content: str | bytes, origin: str, parse: Callable[[], list[Any]]) -> list[Any]:
    """The documents that `parse` finds in the content, within the limits of size and without the empty ones."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{origin} is larger than the limit of {MAX_BYTES >> 20} MiB.")
    try:
        found = [each for each in parse() if each is not None]
    except TooManyValuesError:
        raise _too_many_values(origin) from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"{origin} is not valid YAML at line {line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{origin} is not UTF-8 text. Save it as UTF-8.") from None
    _check_size(found, origin)
    return found


def _check_size(found: list[Any], origin: str) -> None:
    """Aliases can make a small file huge, or endless."""
    waiting: list[Any] = [found]
    count = characters = 0
    while waiting:
        value = waiting.pop()
        count += len(value)
        if count > MAX_VALUES:
            raise _too_many_values(origin)
        members = [*value, *value.values()] if isinstance(value, dict) else value
        characters += sum(len(each) for each in members if isinstance(each, str | bytes))
        if characters > MAX_BYTES:
            raise InputError(
                f"With its aliases written out, {origin} is larger than the limit of {MAX_BYTES >> 20} MiB."
            )
        waiting += (each for each in members if isinstance(each, dict | list))


def _too_many_values(origin: str) -> InputError:
    return InputError(f"{origin} holds more than the limit of {MAX_VALUES:,} values.")
