"""The process of the generator or of a worker: its streams, its limits, its greenlets and its exit."""

from __future__ import annotations

import gc
import os
import resource
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import gevent
from gevent.fileobject import FileObjectPosix

from ...._task import Clock

_ENOUGH_FILES = 1 << 20
_MACOS_FILES = 10240  # Its hard limit is infinite, yet it refuses more.


def take_standard_streams() -> tuple[FileObjectPosix, FileObjectPosix]:
    """Standard input and output, for our lines alone. What a locustfile prints goes to standard error."""
    streams = FileObjectPosix(os.dup(0), "rb"), FileObjectPosix(os.dup(1), "wb")
    os.dup2(2, 1)
    return streams


def tune_for_load() -> None:
    gevent.config.track_greenlet_tree = False  # It would copy a stack for each request.
    gc.freeze()  # Else each full collection walks through all that was imported, and stalls the load.


def raise_open_files_limit() -> int:
    """Returns the new limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MACOS_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)
    limit = max(soft, wanted)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    return limit


def exit_now(code: int) -> NoReturn:
    """Exit without waiting for the users and requests that are still going."""
    sys.stderr.flush()
    os._exit(code)


def exit_because(reason: str) -> NoReturn:
    """The controller shows the end of standard error."""
    print(reason, file=sys.stderr)
    exit_now(1)


def spawn_or_exit(function: Callable[..., Any], *args: Any) -> gevent.Greenlet:
    """Spawn a greenlet whose failure ends the process. gevent alone would print the error and go on."""
    greenlet = gevent.spawn(function, *args)
    greenlet.link_exception(lambda _: exit_now(1))
    return greenlet


def sleep_until(clock: Clock, moment: float) -> None:
    while (left := moment - clock.now()) > 0:
        gevent.sleep(left)
