"""Lines that arrive once and in order, over connections that come and go. Each is kept until the other end has it."""

from __future__ import annotations

import contextlib
import socket
import threading
from collections import deque
from collections.abc import Callable

# On the loopback of a worker's pod, where only the API server's port forwarding reaches it.
PORT = 5557


class Wire:
    """A line travels behind its number and the number of the last one received. Both ends must talk now and then."""

    def __init__(self, on_line: Callable[[bytes], None]) -> None:
        self._on_line = on_line
        self._changed = threading.Condition()
        self._kept: deque[tuple[int, bytes]] = deque()
        self._sent = self._received = 0

    def send(self, line: bytes) -> None:
        with self._changed:
            self._sent += 1
            self._kept.append((self._sent, line))
            self._changed.notify_all()

    def carry(self, connection: socket.socket) -> None:
        """Returns when the connection has ended, and closes it."""
        over = threading.Event()
        threading.Thread(target=self._write, args=(connection, over), daemon=True).start()
        try:
            with contextlib.suppress(OSError), connection, connection.makefile("rb") as frames:
                for frame in frames:
                    if frame.endswith(b"\n"):
                        self._take(*frame[:-1].split(b" ", 2))
        finally:
            with self._changed:
                over.set()
                self._changed.notify_all()

    def _take(self, number: bytes, confirmed: bytes, line: bytes) -> None:
        with self._changed:
            while self._kept and self._kept[0][0] <= int(confirmed):
                self._kept.popleft()
            if int(number) == self._received + 1:
                self._received += 1
                self._on_line(line)

    def _write(self, connection: socket.socket, over: threading.Event) -> None:
        written = 0
        with contextlib.suppress(OSError):
            while not over.is_set():
                with self._changed:
                    while self._sent == written and not over.is_set():
                        self._changed.wait()
                    frames = [b"%d %d %s\n" % (n, self._received, line) for n, line in self._kept if n > written]
                    written = self._sent
                connection.sendall(b"".join(frames))
