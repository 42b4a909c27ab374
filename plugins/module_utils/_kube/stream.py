"""The list-and-watch of one selection: what keeps a view current through 410s, drops, silence and restarts."""

from __future__ import annotations

import contextlib
import errno
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import urllib3

from .client import Client
from .errors import ApiError, CredentialsError, KubeError, UnreachableError
from .resources import Object, Selection
from .text import parse_answer
from .transport import KEEPALIVE_SECONDS

# The server ends each watch after the window. One that outlives it by this much has gone silent.
_GRACE_SECONDS = 3
# Reopening a watch is a watch gap only if it takes longer than this.
_HANDOVER_SECONDS = 1
# A restarting server denies requests, and knows no CRDs, until its caches are filled.
_DENIAL_SECONDS = 10


@dataclass(frozen=True)
class Event:
    """`put` and `delete` carry an object; `lost` and `synced` open and close a watch gap."""

    source: str
    kind: Literal["put", "delete", "lost", "synced"]
    at: float
    obj: Object | None = None
    listed: bool = False  # Found by a list, so it happened at some unknown time before `at`.
    error: KubeError | None = None
    fatal: bool = False
    resumed: bool = False  # Of `synced`: the watch went on from its last change, and needed no list.


class Stream(threading.Thread):
    def __init__(
        self, client: Client, source: str, selection: Selection, window: int, emit: Callable[[Event], None]
    ) -> None:
        super().__init__(daemon=True, name=f"watch {source}")
        self._client = client
        self._source = source
        self._selection = selection
        self._window = window
        self._emit = emit
        self._now = client.task.clock.now
        self._closed = threading.Event()
        self._response: urllib3.BaseHTTPResponse | None = None
        self._known: dict[str, Object] = {}
        self._version = ""
        self._connected = False
        self._ever_listed = False
        self._denied_at: float | None = None
        self.heard_at = self._now()

    def close(self) -> None:
        self._closed.set()
        if response := self._response:
            with contextlib.suppress(OSError, ValueError, RuntimeError):  # It has ended by itself.
                response.shutdown()

    def run(self) -> None:
        pause = 0.1
        while not self._closed.is_set():
            began = self._now()
            try:
                if not self._version:
                    self._list()
                self._watch()
            except KubeError as error:
                if self._closed.is_set() or not self._disconnect(error):
                    return
            if self._now() - began > 2:
                pause = 0.1
            else:
                self._closed.wait(pause)
                pause = min(pause * 2, 1)

    def _disconnect(self, error: KubeError) -> bool:
        """Report that the watch is disconnected, and return whether to try again."""
        code = error.code if isinstance(error, ApiError) else None
        if code in (410, 504):  # Our version is too old, or newer than a restored server has.
            self._version = ""
        fatal = False
        if not error.transient and code not in (410, 500):
            self._denied_at = self._denied_at or self._now()
            may_pass = code in (401, 403, 404) or isinstance(error, CredentialsError)
            fatal = not (may_pass and self._ever_listed) or self._now() - self._denied_at > _DENIAL_SECONDS
        self._connected = False
        self._emit(Event(self._source, "lost", self.heard_at, error=error, fatal=fatal))
        return not fatal or self._ever_listed  # Whoever can bear a gap may see it end.

    def _note_connected(self, *, resumed: bool) -> None:
        self.heard_at = self._now()
        if not self._connected:
            self._connected = True
            self._emit(Event(self._source, "synced", self.heard_at, resumed=resumed))

    def _list(self) -> None:
        items, version = self._client.list(self._selection)
        at, before = self._now(), self._known
        self._known = {item["metadata"]["uid"]: item for item in items}
        for uid in before.keys() - self._known.keys():
            self._emit(Event(self._source, "delete", at, before[uid], listed=True))
        for uid, item in self._known.items():
            if uid not in before or before[uid]["metadata"]["resourceVersion"] != item["metadata"]["resourceVersion"]:
                self._emit(Event(self._source, "put", at, item, listed=True))
        self._version, self._ever_listed = version, True
        self._note_connected(resumed=False)

    def _watch(self) -> None:
        query = {
            **self._selection.query,
            "watch": "true",
            "resourceVersion": self._version,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": self._window,
        }
        limit = self._window + _GRACE_SECONDS
        response = self._response = self._client.send(
            "GET", self._selection.path, query=query, seconds=limit, stream=True
        )
        try:
            if self._closed.is_set():
                return
            if self._now() - self.heard_at > _HANDOVER_SECONDS and self._connected:
                self._disconnect(UnreachableError("The API server was slow to reopen the watch."))
            self._denied_at = None
            self._note_connected(resumed=True)
            self._follow(response, overdue=self._now() + limit)
        except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
            cause = error.__cause__ or error
            if not isinstance(cause, TimeoutError):
                self.heard_at = self._now()  # A reset is news that arrives at once.
            elif cause.errno == errno.ETIMEDOUT:
                self.heard_at = max(self.heard_at, self._now() - KEEPALIVE_SECONDS - 1)
            how = "went silent" if isinstance(cause, TimeoutError) else "was dropped"
            raise UnreachableError(f"The connection to the API server {how}.") from error
        finally:
            self._response = None
            response.close()

    def _follow(self, response: urllib3.BaseHTTPResponse, overdue: float) -> None:
        for line in _lines(response):
            if self._now() > overdue:
                raise TimeoutError  # Held up on the way, so its arrival says nothing of its time.
            self.heard_at = self._now()
            change = parse_answer(line)
            obj = change["object"]
            if change["type"] == "ERROR":
                raise ApiError(f"watch {self._selection.path}", obj)
            self._version = obj["metadata"]["resourceVersion"]
            if change["type"] == "BOOKMARK":
                continue
            obj = self._selection.trim(obj)
            if change["type"] == "DELETED":
                self._known.pop(obj["metadata"]["uid"], None)
                self._emit(Event(self._source, "delete", self.heard_at, obj))
            else:
                self._known[obj["metadata"]["uid"]] = obj
                self._emit(Event(self._source, "put", self.heard_at, obj))
        if self._now() > overdue:
            raise TimeoutError
        self.heard_at = self._now()


def _lines(response: urllib3.BaseHTTPResponse) -> Iterator[bytes]:
    """Each line as soon as it is whole. The response's own iterator waits to fill a buffer unless it is chunked."""
    rest = b""
    while data := response.read1(1 << 16):
        *lines, rest = (rest + data).split(b"\n")
        yield from filter(None, lines)
