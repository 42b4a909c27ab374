"""The request that is sent, and its settings. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import ssl
from dataclasses import dataclass
from urllib.parse import SplitResult, quote, urlsplit

from ..._errors import InputError
from . import kinds
from .endpoints import ENDPOINTS, Endpoint, endpoints_identity, public_endpoints
from .headers import HEADERS, headers_identity, titled
from .secrets import masked
from .setting import setting

URL_SAFE = "%/?&=:@!$'()*+,;~[]"


def _check_url(url: str, name: str) -> str:
    """The errors do not quote the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        is_url = parts.scheme in ("http", "https") and bool(host) and parts.port != 0 and " " not in parts.netloc
    except ValueError:
        is_url = False
    if not is_url:
        raise InputError(f"{name} must be a URL such as http://shop.example.com:8080.")
    if "@" in parts.netloc:
        raise InputError(f"{name} must not hold credentials, since it is recorded. Use an Authorization header.")
    return url


def _check_path(path: str, name: str) -> str:
    """The error does not quote the path, which may hold a key."""
    if not path.startswith("/"):
        raise InputError(f"{name} must begin with a slash, as in /search?q=socks.")
    return path


def _url_identity(url: str) -> str:
    return masked(url, digests=True)


@dataclass(frozen=True)
class Request:
    """To be sent it needs a whole `url`. Until the workload's address is found, it may have only a `path`."""

    url: str | None = setting(
        kinds.then(kinds.TEXT, _check_url),
        "Where to send load, in place of the Service's address.",
        hide=masked,
        identity=_url_identity,
    )
    path: str = setting(
        kinds.then(kinds.TEXT, _check_path),
        "The path and query of the GET request, unless O(url) has its own. The built-in workload's is C(/calculate).",
        default="/",
        hide=masked,
        identity=_url_identity,
    )
    headers: dict[str, str] = setting(
        HEADERS,
        "Headers of each request. Their values are not recorded or shown.",
        default={},
        hide=sorted,
        identity=headers_identity,
    )
    keep_alive: bool = setting(
        kinds.BOOLEAN,
        "Reuse connections. That pins traffic to the old pods unless a proxy balances each request.",
        default=False,
        sweepable=True,
    )
    validate_url_certs: bool = setting(kinds.BOOLEAN, "Whether to verify the workload's certificate.", default=True)
    request_timeout: float = setting(
        kinds.TIMEOUT,
        "The time after which a request counts as failed, in seconds or such as V(500ms).",
        default=30,
        sweepable=True,
    )
    requests: list[Endpoint] | None = setting(
        ENDPOINTS,
        "What to send in place of one GET: a weighted mix of requests, each with figures of its own. Their bodies and "
        "the values of their headers are not recorded or shown.",
        hide=public_endpoints,
        identity=endpoints_identity,
    )

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url or "")

    @property
    def origin(self) -> str:
        return f"{self.parts.scheme}://{self.parts.netloc}"

    @property
    def address(self) -> tuple[str, int]:
        return self.parts.hostname or "", self.parts.port or (443 if self.parts.scheme == "https" else 80)

    @property
    def target(self) -> str:
        query = f"?{self.parts.query}" if self.parts.query else ""
        return quote((self.parts.path or "/") + query, safe=URL_SAFE)

    @property
    def given_headers(self) -> dict[str, str]:
        return titled(self.headers)

    @property
    def all_headers(self) -> dict[str, str]:
        own = {"Host": self.parts.netloc, "User-Agent": "scalebench.kube", "Accept": "*/*"}
        if not self.keep_alive:
            own["Connection"] = "close"
        return own | self.given_headers

    @property
    def server_name(self) -> str:
        """For TLS. It follows the Host header, as an ingress expects."""
        return urlsplit("//" + self.all_headers["Host"]).hostname or ""

    def tls(self) -> ssl.SSLContext | None:
        if self.parts.scheme != "https":
            return None
        context = ssl.create_default_context()
        if not self.validate_url_certs:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context


def has_own_path(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.path.strip("/") or parts.query)


def join_url(url: str, path: str | None) -> str:
    """A URL with a path of its own is whole. A bare one gets `path`."""
    parts = urlsplit(url)
    return url if has_own_path(url) else f"{parts.scheme}://{parts.netloc}{path or '/'}"
