"""What every Locust process of ours does first."""

from __future__ import annotations

import gc
import os
import resource
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import gevent
import locust
from gevent.fileobject import FileObjectPosix

_ENOUGH_FILES = 1 << 20


def take_standard_streams() -> tuple[FileObjectPosix, FileObjectPosix]:
    """For our own lines. What a locustfile prints must not mix with them."""
    streams = FileObjectPosix(os.dup(0), "rb"), FileObjectPosix(os.dup(1), "wb")
    os.dup2(2, 1)
    return streams


def prepare() -> dict[str, Any]:
    """Readies the process for load, and returns the facts for the record."""
    gevent.config.track_greenlet_tree = False  # It would copy a stack for each request.
    gc.freeze()  # Else each full collection walks through all that was imported, and stalls the load.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 10240 if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)  # macOS refuses more.
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    return {"locust": locust.__version__, "open_files": max(soft, wanted)}


def leave(code: int) -> NoReturn:
    """At once, whatever users and requests are still going."""
    sys.stderr.flush()
    os._exit(code)


def vital(function: Callable[..., Any], *args: Any) -> gevent.Greenlet:
    """Spawn what the process must not go on without."""
    greenlet = gevent.spawn(function, *args)
    greenlet.link_exception(lambda _: leave(1))
    return greenlet
