"""Names the cause of a failed request in one of a few fixed phrases.

An error's own text could hold a URL's secrets, and differs every time.
"""

from __future__ import annotations

import errno
import os
import socket
import ssl
from typing import Any

import gevent
from geventhttpclient import HTTPParseError

from .client_patches import is_closed_early, wrapped_error
from .tally import OWN_FAULT, TIMEOUT

_OWN_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.EADDRNOTAVAIL, errno.ENOBUFS, errno.ENOMEM)
_MAX_WRAPPINGS = 8


def failure_of(exception: object, status: int) -> str | None:
    """Why a locustfile's request failed, from what Locust tells of it. None if it did not."""
    if exception is None:
        return None
    if status >= 400:
        return f"HTTP {status}"
    if isinstance(exception, BaseException):
        return cause_of(exception)
    return "failed in the locustfile"


def cause_of(error: BaseException) -> str:
    """The first known cause among the error and those that it wraps."""
    inner: BaseException | None = error
    for _ in range(_MAX_WRAPPINGS):
        if inner is None:
            break
        if cause := _known_cause(inner):
            return cause
        inner = wrapped_error(inner)
    return "broken answer" if isinstance(error, HTTPParseError) else type(error).__name__


def _known_cause(error: BaseException) -> str | None:
    if isinstance(error, TimeoutError | gevent.Timeout) or type(error).__name__.endswith("Timeout"):
        return TIMEOUT
    if code := _grpc_code(error):
        return TIMEOUT if code == "DEADLINE_EXCEEDED" else f"gRPC {code}"
    if isinstance(error, ssl.SSLError):
        return "TLS error"
    if isinstance(error, socket.gaierror):
        return "name not found"
    if is_closed_early(error):
        return "connection closed"
    if isinstance(error, OSError) and error.errno:
        cause = os.strerror(error.errno).lower()
        return OWN_FAULT + cause if error.errno in _OWN_ERRNOS else cause
    return None


def _grpc_code(error: Any) -> str | None:
    """The status of a call that failed in grpcio, which only a locustfile imports."""
    if not type(error).__module__.startswith("grpc.") or not callable(getattr(error, "code", None)):
        return None
    return str(error.code().name)
