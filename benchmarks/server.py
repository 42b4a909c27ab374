"""Loopback servers that note when requests arrive. They are the referees."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

END_OF_HEAD = b"\r\n\r\n"
_ANSWER = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok"


@contextlib.contextmanager
def serving(delays: Sequence[float]) -> Iterator[tuple[str, list[float]]]:
    """Gives the URL and the list of arrivals. Requests get the delays in turn."""
    arrivals: list[float] = []
    turns = itertools.cycle(delays)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.IncompleteReadError):
            await reader.readuntil(END_OF_HEAD)
            arrivals.append(time.monotonic())
            await asyncio.sleep(next(turns))
            writer.write(_ANSWER)
            await writer.drain()

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        server = runner.run(asyncio.start_server(answer, "127.0.0.1", 0, backlog=4096))
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", arrivals
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            server.close()


@contextlib.contextmanager
def on_core(core: int) -> Iterator[None]:
    """Keeps this thread there for a while, and for good the threads and processes that it starts meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextlib.contextmanager
def counting(seconds: float, core: int, ending: bytes = END_OF_HEAD) -> Iterator[tuple[str, Callable[[], int]]]:
    """A server that answers at `ending`. Gives the URL, and the count of requests within `seconds` of the first."""
    context = multiprocessing.get_context("fork")
    count = context.RawValue("q", 0)
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener:
        server = context.Process(target=_count, args=(listener, seconds, ending, count), daemon=True)
        with on_core(core):
            server.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", lambda: int(count.value)
        finally:
            server.kill()
            server.join()


def _count(listener: socket.socket, seconds: float, ending: bytes, count: Any) -> None:
    """Bare system calls, since asyncio would be slower than the generators that it is to judge."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, 5)  # Accepted once its request is there.
    first = None
    while True:
        with contextlib.suppress(OSError), listener.accept()[0] as connection:
            data = connection.recv(4096)
            while data and not data.endswith(ending):
                data = connection.recv(4096)
            if data:
                first = first or time.monotonic()
                count.value += time.monotonic() < first + seconds
                connection.send(_ANSWER, socket.MSG_MORE)
