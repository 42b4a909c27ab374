"""A manifest of the user's: given inline, read from a file, or downloaded and held against its checksum."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.request import urlopen

from .._errors import InputError
from .._kube.documents import objects_in
from .._kube.resources import Object
from .._task import Deadline, Task
from .._yaml import MAX_BYTES, read_bytes

_SILENCE_SECONDS = 30


def manifest_from(options: Mapping[str, Any], task: Task, deadline: Deadline) -> list[Object] | None:
    """An empty string means unset."""
    given = [name for name in ("definition", "src", "url") if options[name] not in (None, "")]
    if given[1:]:
        raise InputError("Give only one of definition, src and url.")
    if options["checksum"] and given != ["url"]:
        raise InputError("checksum goes with url.")
    if url := options["url"]:
        return objects_in(_download(url.strip(), options["checksum"], task, deadline), _public(url))
    if src := options["src"]:
        return objects_in(read_bytes(src), src)
    return objects_in(options["definition"], "definition") if given else None


def _public(url: str) -> str:
    """Without the query, where a signed URL has its secret."""
    return re.split("[?#]", url)[0]


def _download(url: str, checksum: str | None, task: Task, deadline: Deadline) -> bytes:
    expected = re.fullmatch(r"(?:sha256:)?([0-9a-f]{64})", checksum.strip().lower()) if checksum else None
    if checksum and not expected:
        raise InputError("checksum must be sha256: and 64 hexadecimal digits.")
    if not re.fullmatch(r"https?://[^/@\s?#]+([/?#][!-~]*)?", url):
        raise InputError("url must begin with https:// or http://, and hold no space or password. For a file, use src.")
    content = b""
    try:
        with urlopen(url, timeout=min(max(deadline.remaining, 1), _SILENCE_SECONDS)) as response:
            while len(content) <= MAX_BYTES and (part := response.read1(1 << 20)):
                content += part
                task.stop_if_cancelled()
                if deadline.passed:
                    raise deadline.error(_public(url), f"{len(content)} bytes")
            if len(content) > MAX_BYTES:
                raise InputError(f"{_public(url)} is larger than the limit of {MAX_BYTES >> 20} MiB.")
            if response.length:  # Half a manifest can still be valid YAML.
                raise InputError(f"The download of {_public(url)} broke off after {len(content)} bytes. Try again.")
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"Cannot download {_public(url)}: {error}. Check url, or save the file and use src.") from None
    found = hashlib.sha256(content).hexdigest()
    if expected and found != expected[1]:
        raise InputError(f"{_public(url)} has the checksum sha256:{found}, not sha256:{expected[1]}.")
    return content
