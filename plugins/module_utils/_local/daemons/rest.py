"""HTTPS with a client certificate, for the daemons."""

from __future__ import annotations

import json
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from typing import Any

Object = dict[str, Any]
FAILURES = (OSError, HTTPException)


class RefusedError(HTTPException):
    def __init__(self, code: int, body: bytes) -> None:
        super().__init__(f"status {code}: {body[:300]!r}")
        self.code = code
        self.body = body


class Rest:
    """`settings` name the API server (`host`, `port`) and the files `ca`, `cert` and `key`."""

    def __init__(self, settings: Object) -> None:
        self._api = (settings["host"], settings["port"])
        self._context = ssl.create_default_context(cafile=settings["ca"])
        self._context.load_cert_chain(settings["cert"], settings["key"])

    @contextmanager
    def open(
        self, path: str, *, patch: Object | None = None, at: tuple[str, int] | None = None, seconds: float = 10
    ) -> Iterator[HTTPResponse]:
        host, port = at or self._api
        with closing(HTTPSConnection(host, port, context=self._context, timeout=seconds)) as connection:
            if patch is None:
                connection.request("GET", path)
            else:
                connection.request("PATCH", path, json.dumps(patch), {"Content-Type": "application/merge-patch+json"})
            response = connection.getresponse()
            if response.status != 200:
                raise RefusedError(response.status, response.read())
            yield response

    def json(self, path: str, patch: Object | None = None) -> Object:
        with self.open(path, patch=patch) as response:
            answer: Object = json.load(response)
        return answer
