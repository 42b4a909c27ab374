"""A loopback server that answers after a delay and notes when each request arrived. It is the referee."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import threading
import time
from collections.abc import Iterator, Sequence


@contextlib.contextmanager
def serving(delays: Sequence[float]) -> Iterator[tuple[str, list[float]]]:
    """Gives the URL and the list of arrivals. Requests get the delays in turn."""
    arrivals: list[float] = []
    turns = itertools.cycle(delays)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.IncompleteReadError):
            await reader.readuntil(b"\r\n\r\n")
            arrivals.append(time.monotonic())
            await asyncio.sleep(next(turns))
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\nok")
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
