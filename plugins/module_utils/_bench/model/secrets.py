"""Keeps what may be secret out of output and records, and still tells two such values apart. Standard library only.

| a name that          | such as                     | its value is | in a run's identity |
|----------------------|-----------------------------|--------------|---------------------|
| is a credential's    | token, api_key, Cookie      | hidden       | does not count      |
| might be one         | key, keyword, author, code  | hidden       | counts by digest    |
| is any other         | q, page                     | shown        | counts              |

A credential does not count because it is renewed between runs that are otherwise alike. In a URL, 20 or more letters
and digits in a row might be a key too, whatever their name.
"""

from __future__ import annotations

import functools
import hashlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..._errors import InputError

HIDDEN = "(hidden)"

_MIGHT_BE_SECRET = re.compile(
    r"key|token|secret|sig|pass|pwd|auth|cred|jwt|cookie|sess|ticket|nonce|hmac|bearer|licen[cs]e"
    r"|^code$|(^|[-_.])(sid|otp|pin)$",
    re.IGNORECASE,
)
_CREDENTIAL = re.compile(
    r"(token|secret|password|passwd|pwd|signature|credentials?|jwt|cookie|authorization"
    r"|(api|access|private|secret|subscription)[-_.]?key|(^|[-_.])(sig|pass|auth))$",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"([?&;#])([^=&;?#]*)=([^&]*)")
_ORIGIN = re.compile(r"\w+://[^/?#;]*")
# A long run of letters and digits, such as a webhook's key in a path.
_RANDOM = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{20,}")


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
    try:
        with Path(path).open("rb") as file:
            content = hashlib.file_digest(file, "sha256").digest()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    return digest(content)


def fingerprint(name: str, value: Any) -> str:
    """What stands for a hidden value in a run's identity."""
    return HIDDEN if is_credential(name) else digest(value)


def masked(url: str, *, digests: bool = False) -> str:
    """A URL or a path without the values of parameters that might be secret, and without what looks like a key."""

    def hide_key(key: re.Match[str]) -> str:
        return digest(key[0]) if digests else HIDDEN

    def hide_parameter(parameter: re.Match[str]) -> str:
        separator, name, value = parameter.groups()
        if might_be_secret(unquote(name)):
            return f"{separator}{name}={fingerprint(unquote(name), value) if digests else HIDDEN}"
        return f"{separator}{name}={_PARAMETER.sub(hide_parameter, value)}"  # A semicolon may part parameters too.

    origin = _ORIGIN.match(url)
    start = origin.end() if origin else 0
    return url[:start] + _RANDOM.sub(hide_key, _PARAMETER.sub(hide_parameter, url[start:]))
