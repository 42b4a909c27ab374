"""Every place where we patch Locust's HTTP clients, or use a part of them that is not public.

They are checked as those of locust_patches.py are.
"""

from __future__ import annotations

import functools
import socket
import ssl
from collections.abc import Callable, Mapping
from typing import Any

import urllib3
from geventhttpclient import HTTPClient
from geventhttpclient.connectionpool import ConnectionPool, SSLConnectionPool
from geventhttpclient.response import HTTPConnectionClosed, HTTPResponse
from locust import FastHttpUser, HttpUser, User
from locust.clients import LocustHttpAdapter

from ...model.headers import titled


def _before_init(user_class: type[User], prepare: Callable[[User], None]) -> None:
    original = user_class.__init__

    def prepare_and_init(user: User, *args: Any, **kwargs: Any) -> None:
        prepare(user)
        original(user, *args, **kwargs)

    user_class.__init__ = prepare_and_init


def set_host(user_class: type[User], host: str) -> None:
    """Set it on each user. The runner overwrites the class's with the URL whenever the number of users changes."""
    _before_init(user_class, lambda user: setattr(user, "host", host))


def set_client_defaults(headers: Mapping[str, str], timeout: float, *, verify: bool) -> None:
    """Give the HTTP users of a locustfile the run's settings.

    FastHttpUser has class attributes for them, though a subclass's own headers would replace the run's. HttpUser has
    none, and no timeout. So the `__init__` of both is wrapped.
    """
    FastHttpUser.network_timeout = timeout
    FastHttpUser.connection_timeout = timeout
    FastHttpUser.insecure = not verify
    original = HttpUser.__init__

    def merge_headers(user: FastHttpUser) -> None:
        user.default_headers = titled(headers) | titled(user.default_headers or {})

    def with_defaults(user: HttpUser, *args: Any, **kwargs: Any) -> None:
        original(user, *args, **kwargs)
        user.client.headers.update(headers)
        user.client.verify = verify
        user.client.request = functools.partial(user.client.request, timeout=timeout)

    _before_init(FastHttpUser, merge_headers)
    HttpUser.__init__ = with_defaults


def share_tls_contexts() -> None:
    """Read the trusted certificates once. That takes tens of milliseconds, which would count as latency.

    FastHttpUser reads them for each user. HttpUser does for each connection, if it is not to verify them.
    """
    verifying = ssl.create_default_context(cafile=SSLConnectionPool.default_options["ca_certs"])
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    pool_options = LocustHttpAdapter.build_connection_pool_key_attributes

    def give_context(user: FastHttpUser) -> None:
        if user.ssl_context_factory is None:
            user.ssl_context_factory = lambda cafile=None: trusting if user.insecure else verifying

    def pool_options_with_context(adapter: LocustHttpAdapter, request: Any, verify: Any, cert: Any = None) -> Any:
        host, options = pool_options(adapter, request, verify, cert)
        if verify is False and cert is None:  # A client's certificate would be loaded into the context.
            options["ssl_context"] = trusting
        return host, options

    _before_init(FastHttpUser, give_context)
    LocustHttpAdapter.build_connection_pool_key_attributes = pool_options_with_context
    urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)  # One for each request.


def send_without_delay() -> None:
    """Set TCP_NODELAY for FastHttpUser, by wrapping `_create_tcp_socket`. HttpUser has it already.

    Else a request on a new TLS connection, or the end of a large one, waits up to 40 ms for an acknowledgement.
    """
    create = ConnectionPool._create_tcp_socket

    def create_without_delay(pool: ConnectionPool, *args: Any) -> Any:
        connection = create(pool, *args)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    ConnectionPool._create_tcp_socket = create_without_delay


def close_connections_as_announced() -> None:
    """Keep both clients from reusing a connection after their request said `Connection: close`.

    They go by the response's header alone. A server need not repeat it, and the next request would then meet a
    closing connection. For FastHttpUser this wraps `_build_request`, and replaces its pool's `return_socket`.
    """
    build_response, build_request = LocustHttpAdapter.build_response, HTTPClient._build_request

    def build_response_and_close(adapter: LocustHttpAdapter, request: Any, response: Any) -> Any:
        connection = response.connection
        if request.headers.get("Connection", "").lower() == "close" and connection and connection.sock:
            # As http.client does it: the socket stays open until the response is read.
            connection.sock.close()
            connection.sock = None
        return build_response(adapter, request, response)

    def build_request_and_close(client: HTTPClient, *args: Any, **kwargs: Any) -> str:
        head: str = build_request(client, *args, **kwargs)
        if "\r\nconnection: close\r\n" in head.lower():
            pool: Any = client._connection_pool
            pool.return_socket = pool.release_socket
        return head

    LocustHttpAdapter.build_response = build_response_and_close
    HTTPClient._build_request = build_request_and_close


def body_if_read(response: Any) -> bytes | None:
    """The body of a response that has been read, from geventhttpclient's `_cached_content` or requests' `_content`.

    The public `content` would read a streamed body, and so take it from the locustfile.
    """
    body = getattr(response, "_cached_content", None) or getattr(response, "_content", None)
    return bytes(body) if isinstance(body, bytes | bytearray) else None


def wrapped_error(error: BaseException) -> BaseException | None:
    """The error behind this one. geventhttpclient's `RetriesExceeded` keeps it in `original`, not as its context."""
    return getattr(error, "original", None) or error.__context__


def is_closed_early(error: BaseException) -> bool:
    """Whether geventhttpclient met the connection's end before a whole response."""
    return isinstance(error, HTTPConnectionClosed)


class ResponseParser(HTTPResponse):
    """geventhttpclient's parser, without its clients, which retry after a reset and keep the whole body.

    `feed` it what arrives, and take the body's bytes from `pieces`. The private callbacks are those of its C part.
    """

    def __init__(self, method: str) -> None:
        super().__init__(method)
        self.status = 0  # Until the final response's head is whole. An interim one, such as 103, does not count.
        self.done = False
        self.pieces: list[bytearray] = []

    def _on_headers_complete(self) -> int | bool | None:
        if not self.status and self.get_code() >= 200:
            self.status = self.get_code()
        skips_body: int | bool | None = super()._on_headers_complete()
        return skips_body

    def _on_body(self, buf: bytearray) -> None:
        self.pieces.append(buf)

    def _on_message_complete(self) -> None:
        self.message_complete = True
        self.done = bool(self.status)
