"""Live views of several selections as one ordered series of events, and waiting on them."""

from __future__ import annotations

import queue
from collections.abc import Callable, Mapping
from types import TracebackType
from typing import Self

from .._task import Deadline
from .client import Client
from .errors import KubeError, UnreachableError
from .resources import Object, Selection
from .stream import Event, Stream

_TICK_SECONDS = 0.25
_NOT_YET = "no answer from the API server yet"


class Watch:
    """Use as a context manager, from one thread.

    `window` trades requests for time: each selection costs one request per window, and a server that
    keeps a connection open but says nothing is noticed within about one window.
    """

    def __init__(self, client: Client, selections: Mapping[str, Selection], window: int = 10) -> None:
        self._client = client
        self._selections = dict(selections)
        self._window = window
        self._events: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._streams = {
            source: Stream(client, source, selection, window, self._events.put)
            for source, selection in selections.items()
        }
        self._objects: dict[str, dict[str, Object]] = {source: {} for source in selections}
        # For each source whose watch is disconnected, the reason.
        self.gaps: dict[str, str] = dict.fromkeys(selections, _NOT_YET)

    def __enter__(self) -> Self:
        for stream in self._streams.values():
            stream.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, tb: TracebackType | None) -> None:
        for stream in self._streams.values():
            stream.close()

    def add(self, source: str, selection: Selection) -> None:
        """Start to watch one more selection, under a name that has not been used."""
        self._selections[source], self._objects[source], self.gaps[source] = selection, {}, _NOT_YET
        self._streams[source] = Stream(self._client, source, selection, self._window, self._events.put)
        self._streams[source].start()

    def wake(self) -> None:
        """Make `poll` return now. Any thread may call this."""
        self._events.put(Event("", "synced", 0))

    def drop(self, source: str) -> None:
        """Stop watching a selection that is no longer needed."""
        self._streams.pop(source).close()
        self.gaps.pop(source, None)

    def objects(self, source: str) -> list[Object]:
        """The view as of the last `poll`."""
        return list(self._objects[source].values())

    def poll(self, seconds: float = _TICK_SECONDS) -> list[Event]:
        """What has arrived, waiting that long for the first. A loss that is unlikely to pass is `fatal`."""
        try:
            events = [self._events.get(timeout=seconds)]
        except queue.Empty:
            return []
        events += (self._events.get() for _ in range(self._events.qsize()))
        events = [event for event in events if event.source in self._streams]
        for event in events:
            if event.kind == "synced":
                self.gaps.pop(event.source, None)
            elif event.obj is None:
                self.gaps[event.source] = str(event.error)
            elif event.kind == "put":
                self._objects[event.source][event.obj["metadata"]["uid"]] = event.obj
            else:
                self._objects[event.source].pop(event.obj["metadata"]["uid"], None)
        return events

    def until(
        self,
        waited_for: str,
        pending: Callable[[], str | None],
        deadline: Deadline,
        on_events: Callable[[list[Event]], None] = lambda events: None,
    ) -> None:
        """Return once `pending`, which says what it still waits for, gives None. It never judges a stale view."""
        while True:
            last_seen = next(iter(self.gaps.values())) if self.gaps else pending()
            if last_seen is None:
                return
            if deadline.passed:
                raise deadline.error(waited_for, last_seen)
            if deadline.elapsed > 1 and last_seen != _NOT_YET:
                self._client.task.waiting(f"Waiting for {waited_for}: {last_seen}")
            events = self.poll(min(deadline.remaining, _TICK_SECONDS))
            on_events(events)
            for event in events:
                if event.fatal and event.error:
                    raise event.error

    def audit(self, seconds: float = 2) -> list[Event]:
        """Compare the views with fresh lists, for a silence that has not yet been noticed.

        Returns the events of that time, then `lost` for each view that did not catch up with its list.
        """
        heard = {source: stream.heard_at for source, stream in self._streams.items()}
        clock = self._client.task.clock
        events = self.poll(0)
        held = {source: _versions(self.objects(source)) for source in self._streams.keys() - self.gaps.keys()}
        unseen: dict[str, set[str]] = {}
        for source, versions in held.items():
            try:
                page = self._client.once(
                    "GET", self._selections[source].path, query=self._selections[source].query, seconds=seconds * 2
                )
            except KubeError as error:
                events.append(Event(source, "lost", heard[source], error=error))
                continue
            unseen[source] = {uid for uid, _ in versions ^ _versions(page["items"] or [])}
        end = clock.now() + seconds
        while any(unseen.values()) and clock.now() < end:
            for event in (fresh := self.poll()):
                if event.obj:
                    unseen.get(event.source, set()).discard(event.obj["metadata"]["uid"])
            events += fresh
        silent = UnreachableError("The connection to the API server went silent.")
        return events + [Event(source, "lost", heard[source], error=silent) for source in unseen if unseen[source]]


def _versions(objects: list[Object]) -> set[tuple[str, str]]:
    return {(obj["metadata"]["uid"], obj["metadata"]["resourceVersion"]) for obj in objects}
