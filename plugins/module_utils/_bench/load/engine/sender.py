"""Sends one request exactly once. Locust's HTTP clients try again after a reset, which would hide it and add load."""

from __future__ import annotations

import errno
import itertools
import os
import socket
import ssl
from dataclasses import dataclass
from typing import Any

import gevent
from geventhttpclient.response import HTTPConnectionClosed, HTTPParseError, HTTPSocketResponse

from ...model.request import Request
from .tally import OWN_FAULT, TIMEOUT, pod_of

_OWN_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.EADDRNOTAVAIL, errno.ENOBUFS, errno.ENOMEM)
_RESOLVE_SECONDS = 5


@dataclass(frozen=True)
class Answer:
    failure: str | None = None
    size: int = 0
    pod: str | None = None


class Sender:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._bytes = request.encode()
        self._tls = request.tls()
        self._server_name = request.server_name
        self._idle: list[socket.socket] = []
        self._turn = itertools.count()
        self._addresses: list[Any] = []

    def resolve(self) -> None:
        """A load balancer's name can have several addresses, and they change. Of IPv4 and IPv6, one that works."""
        try:
            found = socket.getaddrinfo(*self._request.address, type=socket.SOCK_STREAM)
        except OSError:
            return  # The last known addresses are the best guess.
        families = [self._addresses[0][0]] if self._addresses else list(dict.fromkeys(each[0] for each in found))
        for family in families:
            self._addresses = [(each[0], each[4]) for each in found if each[0] == family] or self._addresses
            if len(families) == 1 or _accepts(*self._addresses[0]):
                break

    def keep_resolving(self) -> None:
        while True:
            gevent.sleep(_RESOLVE_SECONDS)
            self.resolve()

    def send(self) -> Answer:
        try:
            with gevent.Timeout(self._request.request_timeout, TimeoutError):
                while self._idle:
                    if _still_open(connection := self._idle.pop()):
                        return self._exchange(connection)
                    connection.close()
                if not self._addresses:
                    return Answer("name not found")
                family, address = self._addresses[next(self._turn) % len(self._addresses)]
                return self._exchange(socket.socket(family, socket.SOCK_STREAM), connect_to=address)
        except (OSError, HTTPParseError) as error:
            return Answer(cause_of(error))

    def _exchange(self, connection: socket.socket, connect_to: Any = None) -> Answer:
        keep = False
        try:
            if connect_to:
                connection.connect(connect_to)
                if self._tls:
                    connection = self._tls.wrap_socket(connection, server_hostname=self._server_name)
            connection.sendall(self._bytes)
            response = HTTPSocketResponse(connection, block_size=1 << 16)
            body = bytes(response.read())
            keep = self._request.keep_alive and not response.should_close()
        finally:
            if keep:
                self._idle.append(connection)
            else:
                connection.close()
        failure = f"HTTP {response.status_code}" if response.status_code >= 300 else None
        return Answer(failure, len(body), pod_of(response.get("x-pod-name"), body))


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


def cause_of(error: BaseException) -> str:
    """One of a few fixed phrases. An error's own text could hold a URL's secrets, and differs every time."""
    chain: list[BaseException] = [error]
    while len(chain) < 8 and (inner := getattr(chain[-1], "original", None) or chain[-1].__context__):
        chain.append(inner)
    for each in chain:
        if isinstance(each, TimeoutError | gevent.Timeout) or type(each).__name__.endswith("Timeout"):
            return TIMEOUT
        if isinstance(each, ssl.SSLError):
            return "TLS error"
        if isinstance(each, socket.gaierror):
            return "name not found"
        if isinstance(each, HTTPConnectionClosed):
            return "connection closed"
        if isinstance(each, OSError) and each.errno:
            return (OWN_FAULT if each.errno in _OWN_ERRNOS else "") + os.strerror(each.errno).lower()
    return "broken answer" if isinstance(error, HTTPParseError) else type(error).__name__
