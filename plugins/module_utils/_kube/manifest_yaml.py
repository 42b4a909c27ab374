"""Reads a manifest to the values that kubectl reads. No error quotes a value, since any may be a secret.

kubectl's YAML is neither version 1.1 nor 1.2:

| unquoted          | PyYAML | kubectl, and here |
|-------------------|--------|-------------------|
| 12:30             | 750    | text              |
| 1e3, 0o17, 089    | text   | 1000, 15, 89      |
| y, n              | text   | true, false       |
| 2.0               | 2.0    | 2                 |
"""

from __future__ import annotations

import base64
import contextlib
import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

from .._errors import InputError
from .._yaml import MAX_VALUES, TooManyValuesError, checked

_STANDARD = "tag:yaml.org,2002:"
_WORDS: dict[str, Any] = {
    spelling: value
    for value, words in (
        (True, ("y", "yes", "on", "true")),
        (False, ("n", "no", "off", "false")),
        (None, ("", "~", "null")),
    )
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|[1-9][0-9]{0,19})")
_OCTAL = re.compile(r"[-+]?0[0-7]*")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_TAGGED_TYPES: dict[str, Any] = {"int": int, "float": int | float, "bool": bool, "null": type(None)}


def manifest_documents(content: str | bytes, origin: str) -> list[Any]:
    """The YAML or JSON documents that are not empty."""
    try:
        return checked(content, origin, lambda: _json_documents(content) or _Reader(content).documents())
    except RecursionError:
        raise InputError(f"{origin} is nested too deeply.") from None


def _json_documents(content: str | bytes) -> list[Any]:
    """Objects one after the other, as jq prints them. Empty if the content is anything else."""
    decoder = json.JSONDecoder(parse_float=lambda text: _whole_if_possible(float(text)))
    found = []
    with contextlib.suppress(ValueError):
        rest = (content if isinstance(content, str) else content.decode("utf-8-sig")).strip()
        while rest.startswith("{"):
            document, end = decoder.raw_decode(rest)
            found.append(document)
            rest = rest[end:].lstrip()
        if not rest:
            return found
    return []


class _Reader:
    """Builds values from the parser's events, because PyYAML's own builder refuses an anchor that is used again."""

    def __init__(self, content: str | bytes) -> None:
        self._events: Iterator[Any] = yaml.parse(content, yaml.CSafeLoader)
        self._anchors: dict[str, Any] = {}
        self._merged_values = 0

    def documents(self) -> list[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        return [self._value(next(self._events), at_top=True) for _ in starts]

    def _value(self, event: Any, *, at_top: bool = False) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _invalid(event, "an alias has no anchor. Put text that starts with * in quotes")
            return self._anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item) for item in self._until(yaml.SequenceEndEvent)]
        else:
            value = self._mapping(at_top=at_top)
        if event.anchor:
            self._anchors[event.anchor] = value
        return value

    def _mapping(self, *, at_top: bool) -> dict[str, Any]:
        """The last value of a key wins. At the top, though, a second one is two objects of which one would be lost."""
        found: dict[str, Any] = {}
        written = set()
        for event in self._until(yaml.MappingEndEvent):
            key = _key(self._value(event), event)
            value = self._value(next(self._events))
            if key == "<<" and not getattr(event, "style", None):
                found |= self._merged(value, event)
                continue
            if at_top and key in written:
                raise _invalid(event, f"{key} is given twice. Put --- between objects")
            written.add(key)
            found[key] = value
        return found

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _merged(self, value: Any, event: Any) -> dict[str, Any]:
        """What `<<` brings in. Of several dictionaries, the first wins."""
        found: dict[str, Any] = {}
        for each in reversed(value if isinstance(value, list) else [value]):
            if not isinstance(each, dict):
                raise _invalid(event, "<< takes a dictionary or a list of them")
            self._merged_values += len(each) + 1
            if self._merged_values > MAX_VALUES:
                raise TooManyValuesError
            found |= each
        return found


def _key(value: Any, event: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise _invalid(event, "a key must be text. If this is a template, render it first")
    return value if isinstance(value, str) else json.dumps(value)


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.tag is None:
        return text if event.style else _unquoted(text)
    tag = event.tag.removeprefix(_STANDARD)
    if tag in ("str", "timestamp"):
        return text
    if tag == "binary":
        with contextlib.suppress(ValueError):
            return base64.b64decode(text).decode()
    if tag in _TAGGED_TYPES and isinstance(value := _unquoted(text), _TAGGED_TYPES[tag]):
        return value
    # kubectl drops an unknown tag, and so stores the password !abc as empty text.
    raise _invalid(event, "a value has a tag that is unknown or does not fit. Put text that starts with ! in quotes")


def _unquoted(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    if text[0] not in "+-.0123456789":
        return text
    digits = text.replace("_", "")
    if _OCTAL.fullmatch(digits) or _INTEGER.fullmatch(digits):
        number = int(digits, 8 if _OCTAL.fullmatch(digits) else 0)
        if -(2**63) <= number < 2**64:
            return number
    if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)):
        return _whole_if_possible(float(digits))
    return text


def _whole_if_possible(number: float) -> float:
    """Go writes 2.0 as 2, which a field for integers accepts."""
    return int(Decimal(repr(number))) if number.is_integer() and abs(number) < 1e21 else number


def _invalid(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
