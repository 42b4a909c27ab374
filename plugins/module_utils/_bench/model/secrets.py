"""Keeps what may be secret out of output and records, and still tells two such values apart. Standard library only.

| a name that          | such as                     | its value is | in a run's identity |
|----------------------|-----------------------------|--------------|---------------------|
| is a credential's    | token, api_key, Cookie      | hidden       | does not count      |
| might be one         | key, keyword, author        | hidden       | counts by digest    |
| is any other         | q, page                     | shown        | counts              |

A credential does not count because it is renewed between runs that are otherwise alike.
"""

from __future__ import annotations

import functools
import hashlib
import json
import re
from pathlib import Path
from typing import Any

from ..._errors import InputError

HIDDEN = "(hidden)"

_MIGHT_BE_SECRET = re.compile(r"key|token|secret|sig|pass|pwd|auth|cred|jwt|cookie", re.IGNORECASE)
_CREDENTIAL = re.compile(
    r"(token|secret|password|passwd|pwd|signature|credentials?|jwt|cookie|authorization"
    r"|(api|access|private|secret|subscription)[-_.]?key|(^|[-_.])(sig|pass|auth))$",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"([?&;])([^=&;?]*)=([^&]*)")


def might_be_secret(name: str) -> bool:
    return bool(_MIGHT_BE_SECRET.search(name))


def is_credential(name: str) -> bool:
    return bool(_CREDENTIAL.search(name))


def digest(value: Any) -> str:
    """Slow to compute, so that guessing is costly, and too short to confirm a guess at a long secret."""
    return _digest(value if isinstance(value, bytes) else json.dumps(value, sort_keys=True, default=str).encode())


@functools.lru_cache(4096)
def _digest(content: bytes) -> str:
    slow = hashlib.pbkdf2_hmac("sha256", content, b"scalebench.kube", 10_000)
    return f"(digest {slow.hex()[:8]})"


def file_digest(path: str) -> str:
    """The file's name and content, without its folder."""
    try:
        with Path(path).open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return f"{Path(path).name} {digest(content)}"


def fingerprint(name: str, value: Any) -> str:
    """What stands for a hidden value in a run's identity."""
    return HIDDEN if is_credential(name) else digest(value)


def masked(url: str, *, digests: bool = False) -> str:
    """A URL or a path without the values of parameters that might be secret."""

    def hide(parameter: re.Match[str]) -> str:
        separator, name, value = parameter.groups()
        if might_be_secret(name):
            return f"{separator}{name}={fingerprint(name, value) if digests else HIDDEN}"
        return f"{separator}{name}={_PARAMETER.sub(hide, value)}"  # A semicolon may part parameters too.

    return _PARAMETER.sub(hide, url)
