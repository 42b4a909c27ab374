"""Reads the event by which a locustfile's client reports a request."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from ...model.endpoints import MAX_ENDPOINTS, MAX_NAME_LENGTH, default_name
from .client_patches import body_if_read
from .failures import failure_of
from .tally import Outcome, pod_of

# A locustfile that puts ids into its paths, and gives no `name`, would have endless endpoints.
OTHER_ENDPOINTS = "(other)"


class RequestEvents:
    def __init__(self) -> None:
        self._endpoints: set[str] = set()

    def read(self, event: Mapping[str, Any]) -> tuple[str, Outcome]:
        """The request's endpoint, and how it ended. Only an HTTP client's response has a status and headers."""
        response: Any = event.get("response")
        status = getattr(response, "status_code", None)
        status = status if isinstance(status, int) else 0
        failure = failure_of(event.get("exception"), status)
        pod = None
        if status and not failure:
            headers = getattr(response, "headers", None) or {}
            pod = pod_of(headers.get("x-pod-name"), body_if_read(response))
        time = event.get("response_time")
        return self._endpoint(event), Outcome(failure, None if time is None else float(time), pod=pod)

    def _endpoint(self, event: Mapping[str, Any]) -> str:
        name = _name_of(str(event.get("request_type") or ""), str(event.get("name") or ""))
        if len(self._endpoints) < MAX_ENDPOINTS:
            self._endpoints.add(name)
        return name if name in self._endpoints else OTHER_ENDPOINTS


@functools.lru_cache(1024)
def _name_of(method: str, name: str) -> str:
    """A name that the locustfile chose stays. Locust's default is the path or the URL, which may hold secrets."""
    if name.startswith(("http://", "https://")):
        name = urlsplit(name).path or "/"
    name = "".join(filter(str.isprintable, name))
    if name.startswith("/") or "=" in name or not name:
        return default_name(method, name)
    return name[:MAX_NAME_LENGTH]
