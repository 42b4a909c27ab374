"""Reads a user's load profile from a file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..._yaml import read_bytes, typed_documents


def read_profile(path: str) -> Any:
    """The stages in a YAML or JSON file, unchecked. The list may be bare or under the key `stages`."""
    documents = typed_documents(read_bytes(path), path)
    if len(documents) != 1:
        raise InputError(f"{path} must hold one list of stages, and holds {len(documents)} documents.")
    content = documents[0]
    if isinstance(content, Mapping):
        for key in content:
            if key != "stages":
                raise InputError(f"{path} has the unknown key {key}. {nearest(key, ['stages'])}")
        content = content.get("stages")
    if not content:
        raise InputError(f"{path} holds no stages.")
    return content
