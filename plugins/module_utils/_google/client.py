"""Requests to Google's REST APIs: plain dictionaries in and out, and no wait beyond the caller's deadline."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import requests

from .._errors import InputError
from .._task import Deadline, Task
from .credentials import Credentials
from .errors import ApiError, GoogleError
from .names import check_project
from .options import Login, endpoints

Json = dict[str, Any]
T = TypeVar("T")

_CONNECT_SECONDS = 10
_REQUEST_SECONDS = 60
# An API that has never answered is more likely a wrong address or no route than an outage.
_FIRST_CONTACT_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
_QUOTA_HEADER = "x-goog-user-project"
_QUOTA_PROJECT_DENIED = (b"USER_PROJECT_DENIED", b"serviceusage.services.use")


class Client:
    """One task's calls to Google, all under one deadline.

    A path starts at the API's root: `v1/projects/...`, `compute/v1/...`, `upload/storage/v1/...`.
    """

    def __init__(
        self, credentials: Credentials, project: str, roots: Mapping[str, str], task: Task, deadline: Deadline
    ) -> None:
        self.credentials = credentials
        self.project = project
        self.task = task
        self.deadline = deadline
        self._roots = roots
        self._http = requests.Session()
        self._answered: set[str] = set()
        self._quota_project = credentials.quota_project(project)

    @classmethod
    def from_params(cls, params: Mapping[str, Any], task: Task) -> Client:
        """From the options of GOOGLE_SPEC and `timeout`."""
        deadline, roots = task.deadline(params["timeout"]), endpoints(params, os.environ)
        credentials = Credentials(Login.from_params(params, os.environ))
        project = params.get("project") or os.environ.get("GCP_PROJECT") or credentials.project
        if not project:
            raise InputError("Set project or GCP_PROJECT: the credentials name no project.")
        return cls(credentials, check_project(project.strip()), roots, task, deadline)

    def send(
        self,
        api: str,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Json | None = None,
        data: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> requests.Response:
        """One attempt, and a second with a new token after a 401. Raises unless the answer is a 2xx.

        A login that may not name the project for quota goes on with its own quota project.
        """
        seconds = min(max(self.deadline.remaining, 2), _REQUEST_SECONDS)

        def attempt() -> requests.Response:
            sent = {"User-Agent": "scalebench.kube", **(headers or {}), **self.credentials.headers(seconds)}
            if self._quota_project:
                sent[_QUOTA_HEADER] = self._quota_project
            try:
                return self._http.request(
                    method,
                    f"{self._roots[api]}/{path}",
                    params=query,
                    json=body,
                    data=data,
                    headers=sent,
                    auth=lambda request: request,  # Or a default entry of ~/.netrc would replace the token.
                    timeout=(seconds if data else min(seconds, _CONNECT_SECONDS), seconds),
                    allow_redirects=False,
                )
            except requests.RequestException as error:
                raise GoogleError(f"No answer from {self._roots[api]}: {_root_cause(error)}", "unavailable") from None

        response = attempt()
        self._answered.add(api)
        if response.status_code == 401:
            self.credentials.renew(seconds)
            response = attempt()
        if self._quota_project and _denies_quota_project(response):
            self._quota_project = None
            response = attempt()
        if response.status_code >= 300:
            retry_after = response.headers.get("Retry-After", "")
            named = response.request.headers.get(_QUOTA_HEADER)
            error = ApiError(f"{method} {path}", response.status_code, response.content, retry_after, named)
            if error.kind in ("api_disabled", "billing") and named not in (None, self.project):
                error.add_note(
                    f"The request named the quota project {named}. To use {self.project}, the account needs "
                    "roles/serviceusage.serviceUsageConsumer there, and GOOGLE_CLOUD_QUOTA_PROJECT must be unset."
                )
            raise error
        return response

    def is_about_project(self, error: ApiError) -> bool | None:
        """Whether an API is disabled in the task's project, and not in another. None if there is no telling.

        Google mostly gives a project's number, and we have only its id. So the request must show which one it was.
        """
        if error.consumer and not error.consumer.isdigit():
            return error.consumer == self.project
        if error.quota_project:
            return error.quota_project == self.project
        return True if self.credentials.belongs_to(self.project) else None

    def once(self, api: str, method: str, path: str, **options: Any) -> Json:
        """`send`, with the answer parsed."""
        response = self.send(api, method, path, **options)
        try:
            return dict(response.json()) if response.content else {}
        except (ValueError, TypeError):
            raise GoogleError(f"{self._roots[api]} does not answer {path} with JSON", "failed") from None

    def retrying(self, api: str, what: str, call: Callable[[], T]) -> T:
        """Repeat `call` while its error is transient. It may have had its effect although it raised."""
        first_contact = self.task.deadline(_FIRST_CONTACT_SECONDS)
        pauses = self.pauses()
        while True:
            try:
                return call()
            except GoogleError as error:
                if not error.transient or (first_contact.passed and api not in self._answered):
                    raise
                self.pause(max(error.retry_after or 0, next(pauses)), what, str(error))

    def request(self, api: str, method: str, path: str, **options: Any) -> Json:
        """Ask until there is an answer. Only for requests that are safe to repeat."""
        return self.retrying(api, f"an answer to {method} {path}", lambda: self.once(api, method, path, **options))

    def download(self, api: str, path: str, **options: Any) -> bytes:
        return self.retrying(api, f"an answer to GET {path}", lambda: self.send(api, "GET", path, **options).content)

    def get(self, api: str, path: str, **options: Any) -> Json | None:
        """None where there is no such resource."""
        try:
            return self.request(api, "GET", path, **options)
        except ApiError as error:
            if error.kind == "not_found":
                return None
            raise

    def pages(self, api: str, path: str, query: Mapping[str, Any] | None = None) -> Iterator[Json]:
        page = self.request(api, "GET", path, query=query)
        yield page
        while token := page.get("nextPageToken"):
            page = self.request(api, "GET", path, query={**(query or {}), "pageToken": token})
            yield page

    def token(self) -> str:
        return self.retrying("token", "a token", self.credentials.token)

    def until(self, what: str, obstacle: Callable[[], str | None]) -> None:
        """Poll until `obstacle` returns None. Its text is shown as progress, and in the error at the deadline."""
        pauses = self.pauses()
        while (seen := obstacle()) is not None:
            self.pause(next(pauses), what, seen)

    @staticmethod
    def pauses() -> Iterator[float]:
        pause = _FIRST_PAUSE
        while True:
            yield pause
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    def pause(self, seconds: float, what: str, seen: str) -> None:
        """Sleep between two looks, or raise if the deadline has passed."""
        if self.deadline.passed:
            raise self.deadline.error(what, f"{seen.rstrip('.')}. Run the task again, or raise timeout")
        self.task.waiting(f"Waiting for {what} ({self.deadline.elapsed // 60:.0f} min): {seen}")
        resume = self.task.deadline(seconds)
        while not (resume.passed or self.deadline.passed):
            self.task.stop_if_cancelled()
            self.task.clock.sleep(min(resume.remaining, self.deadline.remaining, 1))


def _denies_quota_project(response: requests.Response) -> bool:
    return response.status_code == 403 and any(sign in response.content for sign in _QUOTA_PROJECT_DENIED)


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__context__) if error.__context__ else error
