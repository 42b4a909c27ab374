"""The setting `values`, and a sweep over single values such as `values.autoscaling.maxReplicas`."""

from __future__ import annotations

import re
from typing import Any

from ..._errors import InputError
from ..._yaml import typed_documents
from ..model import kinds
from ..model.secrets import digest, masked, might_be_secret
from ..model.setting import Kind
from ..workload.values import Values, read_values

_SWEPT = "values."
# Text that is values, and no path: it has several lines, a `key: `, or begins as JSON does.
_YAML = re.compile(r"\n|:\s|:$|^[{\[]|^- ")
_PLAIN_WORD = re.compile(r"[\w./:+%-]{1,60}")


def _read(given: Any, name: str) -> list[Any] | None:
    """A list of paths and dictionaries. No error quotes the text, which may be secret."""
    if isinstance(given, str):
        text = given.removeprefix("\ufeff").strip()
        if text.startswith(("[", "- ")):
            (given,) = typed_documents(text, name)[:1]
        elif _YAML.search(text):
            given = read_values(given, name)
        else:
            given = [each for each in text.split(",") if each.strip()]
    return [_layer(each, name) for each in (given if isinstance(given, list) else [given])] or None


def _layer(given: Any, name: str) -> Any:
    if isinstance(given, dict):
        return given
    if not isinstance(given, str) or "=" in given or _YAML.search(given):
        raise InputError(f"{name} takes files and dictionaries, such as {{image: {{tag: v2}}}}, and not Helm's a.b=c.")
    return kinds.FILE.read(given, name)


KIND = Kind({"type": "raw"}, _read)


def public_layers(layers: list[Any]) -> list[str]:
    """The files' paths, and a digest in place of each dictionary."""
    return [each if isinstance(each, str) else digest(each) for each in layers]


def is_swept_value(name: str) -> bool:
    return name.startswith(_SWEPT)


def axis_from_text(text: str, name: str) -> Any:
    """`50, 70` as numbers. A chart tells 50 from "50", and takes the text "false" as true."""
    listed = text if text.strip().startswith("[") else f"[{text}]"
    return typed_documents(listed, f"{name} in hpa_bench_sweep")[0]


def as_layer(name: str, value: Any) -> Values:
    r"""`values.a.b` as {a: {b: value}}. As in Helm's --set, `\.` is a dot within a key."""
    keys = [key.replace("\\.", ".") for key in re.split(r"(?<!\\)\.", name.removeprefix(_SWEPT))]
    if not all(keys) or any(key.endswith("]") for key in keys):
        raise InputError(
            f"hpa_bench_sweep names {name}, which must be keys joined by dots. To vary an item, sweep its whole list."
        )
    for key in reversed(keys[1:]):
        value = {key: value}
    return {keys[0]: value}


def public_value(name: str, value: Any) -> Any:
    """A swept value labels its runs, so a number or a plain word is shown. What might be secret becomes a digest."""
    if isinstance(value, dict):
        return {key: public_value(f"{name}.{key}", each) for key, each in value.items()}
    if isinstance(value, bool):
        return value
    is_word = isinstance(value, str) and bool(_PLAIN_WORD.fullmatch(value)) and masked(value) == value
    if (is_word or isinstance(value, int | float)) and not might_be_secret(name):
        return value
    return digest(value)


def public_sweep(sweep: dict[str, Any]) -> dict[str, Any]:
    """With a digest in place of each list that holds a chart's values. Each run's own value is in its variant."""
    names = {key: str(key).removeprefix("hpa_bench_") for key in sweep}
    of_the_chart = [key for key, name in names.items() if name == "values" or is_swept_value(name)]
    return sweep | {key: digest(sweep[key]) for key in of_the_chart}
