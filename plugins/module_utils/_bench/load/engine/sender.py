"""Sends one request exactly once. Locust's HTTP clients try again after a reset, which would hide it and add load."""

from __future__ import annotations

import contextlib
import itertools
import socket
import ssl
from collections.abc import Sequence
from typing import Any

import gevent
from geventhttpclient import HTTPParseError

from ...model.message import Message
from ...model.request import Request
from .answer import Answer
from .failures import cause_of

_RESOLVE_SECONDS = 5


class Sender:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._tls = request.tls()
        self._server_name = request.server_name
        self._idle: list[socket.socket] = []
        self._connections_made = itertools.count()
        self._addresses: Sequence[tuple[int, Any]] = []  # Each with its family.

    def resolve(self) -> None:
        """Look the host up. A load balancer's name can have several addresses, and they change.

        The first lookup chooses between IPv4 and IPv6, by which accepts a connection. Later ones keep that choice.
        """
        try:
            found = socket.getaddrinfo(*self._request.address, type=socket.SOCK_STREAM)
        except OSError:
            return  # The last known addresses are the best guess.
        families = [self._addresses[0][0]] if self._addresses else list(dict.fromkeys(each[0] for each in found))
        for family in families:
            addresses = [(family, address) for its_family, _, _, _, address in found if its_family == family]
            self._addresses = addresses or self._addresses
            if len(families) == 1 or _accepts(*self._addresses[0]):
                break

    def keep_resolving(self) -> None:
        while True:
            gevent.sleep(_RESOLVE_SECONDS)
            self.resolve()

    def send(self, message: Message, row: int, answer: Answer) -> str | None:
        """Send the message with the values of that row, and read the answer. Returns why it failed, if it did."""
        try:
            with gevent.Timeout(self._request.request_timeout, TimeoutError):
                self._exchange(message, row, answer)
        except (OSError, HTTPParseError) as error:
            return cause_of(error)
        return None if answer.status in message.statuses else f"HTTP {answer.status}"

    def _exchange(self, message: Message, row: int, answer: Answer) -> None:
        connection = self._idle_connection() or self._connect()
        keep = False
        try:
            # A server may answer and close before it has the whole body, as with 413. Reading tells what happened.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError, ssl.SSLEOFError):
                connection.sendall(message.encode(row))
            answer.read(connection)
            keep = message.keep_alive and answer.leaves_connection_open
        finally:
            if keep:
                self._idle.append(connection)
            else:
                connection.close()

    def _idle_connection(self) -> socket.socket | None:
        while self._idle:
            connection = self._idle.pop()
            if _still_open(connection):
                return connection
            connection.close()
        return None

    def _connect(self) -> socket.socket:
        if not self._addresses:
            raise socket.gaierror
        family, address = self._addresses[next(self._connections_made) % len(self._addresses)]
        connection = socket.socket(family, socket.SOCK_STREAM)
        try:
            # Else a write that follows another, as after a TLS handshake, waits up to 40 ms for an acknowledgement.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.connect(address)
            return self._tls.wrap_socket(connection, server_hostname=self._server_name) if self._tls else connection
        except BaseException:
            connection.close()
            raise


def _accepts(family: int, address: Any) -> bool:
    try:
        with socket.socket(family, socket.SOCK_STREAM) as connection:
            connection.settimeout(2)
            return connection.connect_ex(address) == 0
    except OSError:
        return False


def _still_open(connection: socket.socket) -> bool:
    """An idle connection has nothing to read, unless the server has closed it."""
    connection.setblocking(False)
    try:
        connection.recv(1)
    except (BlockingIOError, ssl.SSLWantReadError):
        connection.setblocking(True)
        return True
    except OSError:
        pass
    return False
