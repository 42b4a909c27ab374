"""Turns a login into tokens, and renews them."""

from __future__ import annotations

import json
import os
from functools import partial
from typing import Any

import requests
from google.auth.exceptions import GoogleAuthError, TransportError
from google.auth.transport.requests import Request
from google.oauth2.credentials import Credentials as Token

from .._errors import InputError
from .._yaml import read_bytes
from .errors import GoogleError
from .options import Login
from .token_plugin import load


class Credentials:
    """A login's tokens. The first is fetched by the first request, not on loading."""

    def __init__(self, login: Login) -> None:
        self.login = login
        self._source, self.project = _load(login)
        self._transport = Request(requests.Session())

    @property
    def email(self) -> str | None:
        """The service account's address. A machine's is known once it has a token."""
        return getattr(self._source, "service_account_email", None)

    def quota_project(self, project: str) -> str | None:
        """The project that requests about `project` should name for quota. None leaves it to the credentials.

        Google checks that an API is enabled in the quota project. A user's login carries whichever project was
        current at the login, or none. An access token may be a user's too.
        """
        carries_one = self.login.kind == "application" and self._source.quota_project_id
        if isinstance(self._source, Token) or carries_one:
            return os.environ.get("GOOGLE_CLOUD_QUOTA_PROJECT") or project
        return None

    def belongs_to(self, project: str) -> bool:
        """Whether this is a service account of that project."""
        domain = ".".join(reversed(project.split(":")))
        return (self.email or "").endswith(f"@{domain}.iam.gserviceaccount.com")

    def token(self, seconds: float = 30) -> str:
        if not self._source.valid:
            self.renew(seconds)
        return str(self._source.token)

    def headers(self, seconds: float) -> dict[str, str]:
        headers: dict[str, str] = {}
        self._source.apply(headers, self.token(seconds))  # Adds a user's quota project too.
        return headers

    def renew(self, seconds: float) -> None:
        if self.login.token:
            raise GoogleError(
                "Google refused access_token. Such a token lasts an hour and cannot be renewed. "
                "What has been started goes on, and the same task with a new token picks it up",
                "credentials",
            )
        try:
            self._source.refresh(partial(self._transport, timeout=seconds))
        except GoogleAuthError as error:
            passing = isinstance(error, TransportError) or error.retryable
            raise GoogleError(
                f"Got no token for auth_kind {self.login.kind}: {error.args[0]}",
                "unavailable" if passing else "credentials",
            ) from None


def _load(login: Login) -> tuple[Any, str | None]:
    if login.kind == "accesstoken":
        if not (login.token and login.token.isascii() and login.token.isprintable()):
            raise InputError("access_token is blank, or holds a line break or a character that no token has.")
        return Token(login.token), None
    key = _key(login) if login.kind == "serviceaccount" else b""
    try:
        return load(login.kind, list(login.scopes), key, login.email or "")
    except (GoogleAuthError, ValueError) as error:
        reason = "its private_key is damaged" if key else error.args[0]
        raise GoogleError(f"Cannot load the credentials for auth_kind {login.kind}: {reason}", "credentials") from None


def _key(login: Login) -> bytes:
    """A service account's key, checked. Errors never quote it."""
    if login.key_file and "private_key" in login.key_file and "{" in login.key_file:
        raise InputError("service_account_file is the text of a key. Give that as service_account_contents.")
    key = read_bytes(login.key_file) if login.key_file else (login.key_text or "").encode()
    origin = login.key_file or "service_account_contents"
    try:
        fields = json.loads(key)
    except ValueError:
        raise InputError(f"{origin} is not JSON. Use a service account's key as Google issued it.") from None
    needed = ("client_email", "private_key", "token_uri")
    if absent := [name for name in needed if not (isinstance(fields, dict) and isinstance(fields.get(name), str))]:
        raise InputError(
            f"{origin} is not a service account's key: it has no {', '.join(absent)}. "
            "For other credential files, set GOOGLE_APPLICATION_CREDENTIALS and auth_kind application."
        )
    return key
