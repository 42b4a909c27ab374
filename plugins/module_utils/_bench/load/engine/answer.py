"""Reads one answer, times its chunks if it is streamed, and keeps no more of its body than may name the pod."""

from __future__ import annotations

import re
import socket
from collections.abc import Callable

import gevent
from geventhttpclient import HTTPParseError
from geventhttpclient.response import HTTPConnectionClosed

from ...._task import Clock
from ...model.message import Message
from .client_patches import ResponseParser
from .tally import SHORT_BODY_BYTES, pod_of

# Takes the time, the milliseconds since the last chunk, and the endpoint's name.
OnChunk = Callable[[float, float, str | None], None]

_BLOCK_BYTES = 1 << 16
# A read that finds data waiting lets no other request run, so a long download pauses after this many.
_READS_IN_A_ROW = 16
_EVENTS = "text/event-stream"
_STREAMED_TYPES = (_EVENTS, "application/x-ndjson", "application/ndjson", "application/jsonl")
# Servers send these among their events to hold the connection open, also before the first.
_ONLY_COMMENTS = re.compile(rb"[\r\n]*(?:(?::|retry:)[^\r\n]*[\r\n]+)*")


class Answer:
    """What has arrived so far stays known if the request times out.

    A chunk is the part of the body that one read finds, so events that arrive together are one chunk.
    """

    def __init__(self, message: Message, clock: Clock, on_chunk: OnChunk) -> None:
        self.size = 0
        self.pod: str | None = None
        self.first_chunk_at: float | None = None
        self.leaves_connection_open = False
        self._message = message
        self._clock = clock
        self._on_chunk = on_chunk
        self._parser = ResponseParser(message.method)
        self._last_chunk_at = 0.0

    @property
    def status(self) -> int:
        return self._parser.status

    def read(self, connection: socket.socket) -> None:
        parser = self._parser
        short_body = b""
        reads = 0
        while not parser.done:
            self._receive(connection)
            if parser.pieces:
                chunk = b"".join(parser.pieces)
                parser.pieces.clear()
                self.size += len(chunk)
                short_body = short_body + chunk if self.size < SHORT_BODY_BYTES else b""
                self._time_if_streamed(chunk)
            reads += 1
            if reads % _READS_IN_A_ROW == 0:
                gevent.sleep(0)
        self.pod = pod_of(self._header("x-pod-name"), short_body)
        self.leaves_connection_open = not parser.should_close()

    def _receive(self, connection: socket.socket) -> None:
        try:
            data = connection.recv(_BLOCK_BYTES)
        except ConnectionResetError:
            if self.status:
                raise
            raise HTTPConnectionClosed from None
        try:
            self._parser.feed(data)  # No data ends a body that has no length.
        except HTTPParseError:
            if data and not self._parser.done:  # Stray bytes after a whole answer only cost the connection.
                raise
        if not data and not self._parser.done:
            raise HTTPConnectionClosed

    def _header(self, name: str) -> str:
        value = self._parser.get(name) or ""
        return value if isinstance(value, str) else value[0]

    def _time_if_streamed(self, chunk: bytes) -> None:
        """The text of an error is no first chunk."""
        message = self._message
        content_type = self._header("content-type").lower()
        is_streamed = content_type.startswith(_STREAMED_TYPES) if message.stream is None else message.stream
        if not is_streamed or self.status not in message.statuses:
            return
        if content_type.startswith(_EVENTS) and _ONLY_COMMENTS.fullmatch(chunk):
            return
        now = self._clock.now()
        if self.first_chunk_at is None:
            self.first_chunk_at = now
        else:
            self._on_chunk(now, (now - self._last_chunk_at) * 1000, message.name)
        self._last_chunk_at = now
