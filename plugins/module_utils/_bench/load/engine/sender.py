"""Sends one request exactly once. Locust's HTTP clients try again after a reset, which would hide it and add load."""

from __future__ import annotations

import contextlib
import itertools
import socket
import ssl

import gevent
from geventhttpclient import HTTPParseError

from ...model.message import Message
from ...model.request import Request
from .addresses import Address, look_up
from .answer import Answer
from .failures import cause_of
from .tally import OWN_FAULT, TIMEOUT

_RESOLVE_SECONDS = 5


class _AddressError(Exception):
    """One of several addresses takes no connection. The text is the cause, and names it."""


class Sender:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._tls = request.tls()
        self._server_name = request.server_name
        self._idle: list[socket.socket] = []
        self._connections_made = itertools.count()
        self._addresses: list[Address] = []

    def resolve(self) -> None:
        """Look the host up. A load balancer's name can have several addresses, and they change.

        The first lookup chooses between IPv4 and IPv6. Later ones keep that choice.
        """
        family = self._addresses[0].family if self._addresses else socket.AF_UNSPEC
        with contextlib.suppress(OSError):  # The last known addresses are the best guess.
            self._addresses = look_up(*self._request.address, family)

    def keep_resolving(self) -> None:
        while True:
            gevent.sleep(_RESOLVE_SECONDS)
            self.resolve()

    def send(self, message: Message, row: int, answer: Answer) -> str | None:
        """Send the message with the values of that row, and read the answer. Returns why it failed, if it did."""
        try:
            with gevent.Timeout(self._request.request_timeout, TimeoutError):
                self._exchange(message, row, answer)
        except _AddressError as error:
            return str(error)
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
        address = self._addresses[next(self._connections_made) % len(self._addresses)]
        try:
            connection = address.connect()
        except OSError as error:
            cause = cause_of(error)
            if len(self._addresses) == 1 or cause.startswith((TIMEOUT, OWN_FAULT)):  # Those are counted by their text.
                raise
            raise _AddressError(f"{cause} at {address.ip}") from None
        if not self._tls:
            return connection
        with connection:  # Wrapping takes its file over, so this closes it only if that fails.
            return self._tls.wrap_socket(connection, server_hostname=self._server_name)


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
