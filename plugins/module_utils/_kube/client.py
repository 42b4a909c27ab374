"""Requests to an API server: plain dictionaries in and out, and no wait beyond the caller's deadline."""

from __future__ import annotations

import json
import os
import re
import ssl
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import urllib3

from .._task import Deadline, Task
from .credentials import Session, open_session
from .errors import ApiError, CredentialsError, KubeError, UnknownKindError, UnreachableError
from .options import Connection
from .resources import Object, Resource, Selection, api_root
from .text import parse_answer

_CONNECT_SECONDS = 5
_REQUEST_SECONDS = 30
# A server that has never answered is more likely a wrong address than a restart.
_FIRST_CONTACT_SECONDS = 10
_PAGE = 500


class Client:
    """Safe to share between threads."""

    def __init__(self, connection: Connection, task: Task) -> None:
        self.task = task
        self._connection = connection
        self._lock = threading.Lock()
        self._session = open_session(connection, _REQUEST_SECONDS)
        self._answered = False
        self._kinds: dict[str, dict[str, Resource]] = {}

    @classmethod
    def from_params(cls, params: Mapping[str, Any], task: Task) -> Client:
        return cls(Connection.from_params(params, os.environ), task)

    @property
    def server(self) -> str:
        return self._session.server

    @property
    def default_namespace(self) -> str:
        return self._session.namespace

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Any = None,
        content_type: str = "application/json",
        seconds: float = _REQUEST_SECONDS,
        stream: bool = False,
    ) -> urllib3.BaseHTTPResponse:
        """One attempt, and a second with fresh credentials after a 401. Raises unless the answer is a 2xx."""
        url = f"{path}?{urlencode(query)}" if query else path
        data = None if body is None else _encoded(body)

        def attempt(session: Session) -> urllib3.BaseHTTPResponse:
            try:
                response = session.pool.urlopen(
                    method,
                    session.server + url,
                    body=data,
                    headers=session.headers | {"Content-Type": content_type},
                    timeout=urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=seconds),
                    retries=False,
                    redirect=False,
                    preload_content=False,
                )
                if not stream or response.status >= 300:
                    response.read(cache_content=True)
            except urllib3.exceptions.HTTPError as error:
                cause = error.__context__ or error
                if isinstance(cause, ssl.SSLCertVerificationError):
                    raise CredentialsError(
                        f"The certificate of {session.route} is not trusted: {cause.verify_message}. Check ca_cert."
                    ) from error
                raise UnreachableError(f"No answer from the API server {session.route}: {cause}") from error
            self._answered = True
            return response

        session = self._session
        if session.renew_at is not None and time.time() >= session.renew_at:
            session = self._renew(session, seconds)
        response = attempt(session)
        if response.status == 401:
            response = attempt(self._renew(session, seconds))
        if response.status >= 300:
            retry_after = response.headers.get("Retry-After", "")
            raise ApiError.from_response(f"{method} {path}", response.status, response.data, retry_after)
        return response

    def _renew(self, stale: Session, seconds: float) -> Session:
        with self._lock:
            if self._session is stale:
                self._session = open_session(self._connection, seconds)
            return self._session

    def once(self, method: str, path: str, **options: Any) -> Object:
        """`send`, with the answer parsed."""
        try:
            answer: Object = parse_answer(self.send(method, path, **options).data)
        except ValueError:
            raise KubeError(f"{self.server} does not answer {path} with JSON. Is it a Kubernetes API?") from None
        return answer

    def request(self, method: str, path: str, deadline: Deadline, **options: Any) -> Object:
        """Ask until there is an answer or the deadline passes. Only for requests that are safe to repeat."""
        pause, first = 0.1, self.task.deadline(_FIRST_CONTACT_SECONDS)
        while True:
            try:
                seconds = min(max(deadline.remaining, 1), _REQUEST_SECONDS)
                return self.once(method, path, seconds=seconds, **options)
            except KubeError as error:
                if not error.transient or (first.passed and not self._answered):
                    raise
                if deadline.passed:
                    raise deadline.error(f"{method} {path}", str(error)) from error
                resume = self.task.deadline(min(getattr(error, "retry_after", None) or pause, deadline.seconds))
                while not (resume.passed or deadline.passed):
                    self.task.waiting(f"Trying again. {error}")
                    self.task.clock.sleep(min(resume.remaining, deadline.remaining, 0.5))
                pause = min(pause * 2, 2)

    def get(self, path: str, deadline: Deadline) -> Object | None:
        try:
            return self.request("GET", path, deadline)
        except ApiError as error:
            if error.code == 404:
                return None
            raise

    def list(self, selection: Selection, deadline: Deadline | None = None) -> tuple[list[Object], str]:
        """The objects and the version to watch from. Without a deadline each page gets one attempt."""
        items: list[Object] = []
        query = {**selection.query, "limit": _PAGE}
        while True:
            if deadline:
                page = self.request("GET", selection.path, deadline, query=query)
            else:
                page = self.once("GET", selection.path, query=query)
            kind = {"apiVersion": selection.resource.api_version, "kind": selection.resource.kind}
            items += (selection.trim(kind | item) for item in page.get("items") or ())
            if not page["metadata"].get("continue"):
                return items, page["metadata"].get("resourceVersion", "")
            query["continue"] = page["metadata"]["continue"]

    def resource(self, api_version: str, kind: str, deadline: Deadline) -> Resource:
        """Look a kind up. A miss asks the server again, since a CRD may be new."""
        if kind not in self._kinds.get(api_version, {}):
            listing = self.get(api_root(api_version), deadline) or {}
            names = {each["name"] for each in listing.get("resources", ())}
            self._kinds[api_version] = {
                each["kind"]: Resource(
                    api_version, each["kind"], each["name"], each["namespaced"], f"{each['name']}/status" in names
                )
                for each in listing.get("resources", ())
                if "/" not in each["name"]
            }
        if kind not in self._kinds[api_version]:
            advice = "Check the spelling, or install its CRD."
            if "." not in api_version.rpartition("/")[0]:  # A CRD's group has a dot.
                advice = "Check the spelling, and whether this version of Kubernetes still has it."
            raise UnknownKindError(f"The cluster has no kind {kind} in {api_version}. {advice}")
        return self._kinds[api_version][kind]


def _encoded(body: Any) -> bytes:
    """JSON that is also YAML, which server-side apply reads: that has no surrogate pairs, and no raw controls."""
    text = json.dumps(body, ensure_ascii=False)
    return re.sub(r"[\x7f-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text).encode()
