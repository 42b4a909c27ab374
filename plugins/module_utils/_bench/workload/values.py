"""A chart's values: reading and merging them as Helm does, and telling which may be secret."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..._errors import InputError
from ..._kube.manifest_yaml import manifest_documents
from ..._values import as_text
from ..model.secrets import HIDDEN, masked, might_be_secret

Values = dict[str, Any]

# Shorter text is found all over any output, so blanking it would garble that, and give it away too.
_SHORTEST_SECRET = 4
_URL_PASSWORD = re.compile(r"://[^/@\s]*:([^@\s]+)@")


def read_values(content: str | bytes, origin: str) -> Values:
    """A file of comments alone is no values."""
    documents = manifest_documents(content, origin)
    if not all(isinstance(each, dict) for each in documents):
        raise InputError(f"{origin} must hold a dictionary of values, as in replicaCount: 2")
    return merged(documents)


def merged(layers: Iterable[Values]) -> Values:
    """Later layers win. Dictionaries are merged and lists are replaced, as with several --values."""
    found: Values = {}
    for layer in layers:
        for key, value in layer.items():
            is_nested = isinstance(value, dict) and isinstance(found.get(key), dict)
            found[key] = merged([found[key], value]) if is_nested else value
    return found


def secrets_in(values: Values) -> list[str]:
    """The values that might be secret by their name or their look, each also in base64."""
    found = set()
    for name, value in _leaves(values, ""):
        text = as_text(value)
        found.update(_URL_PASSWORD.findall(text))
        if not isinstance(value, bool) and (might_be_secret(name) or masked(text) != text):
            found.add(text)
    return _with_base64(found)


def without_values(message: str, values: Values) -> str:
    """Helm's message without any text of the values. It quotes one that fails a schema or a template's check."""
    texts = _with_base64(value for _, value in _leaves(values, "") if isinstance(value, str))
    secrets = secrets_in(values)
    for text in sorted({*texts, *secrets}, key=len, reverse=True):
        # Only as a word, so that `nameOverride: shop` does not blank the path shop/templates/hpa.yaml.
        pattern = re.escape(text) if text in secrets else rf"(?<![\w/.-]){re.escape(text)}(?![\w/-])"
        message = re.sub(pattern, HIDDEN, message)
    return message


def _with_base64(texts: Iterable[str]) -> list[str]:
    """Each line of a longer text counts too, since a message may indent or escape the line breaks."""
    whole = [text for text in texts if len(text) >= _SHORTEST_SECRET]
    lines = [line.strip() for text in whole for line in text.splitlines() if len(line.strip()) >= _SHORTEST_SECRET]
    return sorted({*whole, *lines, *(base64.b64encode(text.encode()).decode() for text in whole)})


def _leaves(value: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Each plain value with its dotted name. That of an entry such as {name: TOKEN, value: abc} ends in TOKEN."""
    if isinstance(value, list):
        for each in value:
            yield from _leaves(each, name)
    elif isinstance(value, dict):
        for key, each in value.items():
            own = value.get("name", key) if key == "value" else key
            yield from _leaves(each, f"{name}.{own}")
    elif value is not None:
        yield name, value
