"""An endpoint's request as it goes over the wire. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import base64
import functools
import mimetypes
from urllib.parse import quote, quote_plus

from .endpoints import Endpoint
from .headers import titled
from .placeholders import Row, Template, sole_column
from .request import URL_SAFE, Request

# Some servers refuse these without a length, even if there is no body.
_METHODS_WITH_A_LENGTH = ("POST", "PUT", "PATCH")
_GOOD_STATUSES = range(200, 300)


class _Form:
    """Fields that are filled as one template is."""

    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = {quote_plus(name): Template(value) for name, value in fields.items()}
        self.columns = {column for value in self._fields.values() for column in value.columns}
        self.json_columns: set[str] = set()

    def fill(self, row: Row) -> str:
        return "&".join([f"{name}={quote_plus(value.fill(row))}" for name, value in self._fields.items()])


class Message:
    """Without an endpoint it is the run's plain GET, which has no name."""

    def __init__(self, request: Request, endpoint: Endpoint | None = None) -> None:
        given: Endpoint = endpoint or {"name": "", "method": "GET", "weight": 1}
        self.name = given["name"] or None
        self.method = given["method"]
        self.weight = given["weight"]
        self.statuses = given.get("status") or _GOOD_STATUSES
        self.stream = given.get("stream")
        self.rows = given.get("rows") or [{}]
        self.path = given.get("path") or request.target

        self.body, content_type = _body_of(given)
        self._content = base64.b64decode(given.get("content", ""))
        # A value is one segment of the path or one parameter, unless it is the whole path.
        escape = str if sole_column(self.path) else functools.partial(quote, safe="")
        self.target = Template(self.path if "path" in given else _literal(self.path), escape)

        # The run's own headers and path hold no placeholders.
        headers = {"Content-Type": content_type} if content_type else {}
        headers |= {name: _literal(value) for name, value in request.all_headers.items()}
        headers |= titled(given.get("headers", {}))
        self.headers = Template("".join(f"{name}: {value}\r\n" for name, value in headers.items()))
        self.keep_alive = request.keep_alive and headers.get("Connection", "").lower() != "close"

        self.columns = self.target.columns | self.headers.columns | (self.body.columns if self.body else set())
        self._constant = None if self.columns else self._encode({})

    def encode(self, number: int) -> bytes:
        """With the values of that row. After the last row comes the first."""
        return self._constant or self._encode(self.rows[number % len(self.rows)])

    def _encode(self, row: Row) -> bytes:
        body = self.body.fill(row).encode() if self.body else self._content
        target = quote(self.target.fill(row), safe=URL_SAFE)
        length = f"Content-Length: {len(body)}\r\n" if body or self.method in _METHODS_WITH_A_LENGTH else ""
        return f"{self.method} {target} HTTP/1.1\r\n{self.headers.fill(row)}{length}\r\n".encode() + body


def messages_of(request: Request) -> list[Message]:
    """Those that are sent. A weight of 0 turns an endpoint off."""
    if not request.requests:
        return [Message(request)]
    return [Message(request, endpoint) for endpoint in request.requests if endpoint["weight"]]


def _literal(text: str) -> str:
    return text.replace("${", "$${")


def _body_of(endpoint: Endpoint) -> tuple[Template | _Form | None, str | None]:
    """The body unless it is a file's, and its default Content-Type."""
    if "json" in endpoint:
        return Template.of_json(endpoint["json"]), "application/json"
    if "form" in endpoint:
        return _Form(endpoint["form"]), "application/x-www-form-urlencoded"
    if "body" in endpoint:
        return Template(endpoint["body"]), "text/plain; charset=utf-8"
    if "body_file" in endpoint:
        known_types = mimetypes.MimeTypes()  # Python's own, which are the same on every worker.
        return None, known_types.guess_type(endpoint["body_file"])[0] or "application/octet-stream"
    return None, None
