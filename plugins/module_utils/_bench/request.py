"""The request that is sent, as the probe and the generator both need it. Standard library only."""

from __future__ import annotations

import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import SplitResult, quote, urlsplit

from .._errors import InputError

_URL_SAFE = "%/?&=:@!$'()*+,;~[]"
_SECRET_PARAMETER = re.compile(
    r"([?&;][^=&]*(?:key|token|secret|sig|pass|pwd|auth|cred|jwt)[^=&]*=)[^&]*", re.IGNORECASE
)


@dataclass(frozen=True)
class Request:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    keep_alive: bool = False
    validate_certs: bool = True
    timeout: float = 30

    @property
    def parts(self) -> SplitResult:
        return urlsplit(self.url)

    @property
    def origin(self) -> str:
        return f"{self.parts.scheme}://{self.parts.netloc}"

    @property
    def address(self) -> tuple[str, int]:
        return self.parts.hostname or "", self.parts.port or (443 if self.parts.scheme == "https" else 80)

    @property
    def target(self) -> str:
        query = f"?{self.parts.query}" if self.parts.query else ""
        return quote((self.parts.path or "/") + query, safe=_URL_SAFE)

    @property
    def given_headers(self) -> dict[str, str]:
        return {name.title(): str(value) for name, value in self.headers.items()}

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
        if not self.validate_certs:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def encode(self) -> bytes:
        lines = [f"GET {self.target} HTTP/1.1", *(f"{name}: {value}" for name, value in self.all_headers.items())]
        return "\r\n".join([*lines, "", ""]).encode()


def join_url(url: str, path: str | None) -> str:
    """A URL with a path of its own is whole. A bare one gets `path`."""
    parts = urlsplit(url)
    return url if parts.path.strip("/") or parts.query else f"{parts.scheme}://{parts.netloc}{path or '/'}"


def masked(url: str) -> str:
    """A URL or path for output and the record, without the values of parameters that look like credentials."""
    return _SECRET_PARAMETER.sub(r"\1(hidden)", url)


def check_url(url: str, what: str) -> None:
    """The errors do not quote the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        whole = (
            parts.scheme in ("http", "https")
            and (parts.hostname or "").encode("idna")
            and parts.port != 0
            and " " not in parts.netloc
        )
    except ValueError:
        whole = False
    if not whole:
        raise InputError(f"{what} must be a URL such as http://shop.example.com:8080.")
    if "@" in parts.netloc:
        raise InputError(f"{what} must not hold credentials, since it is recorded. Use an Authorization header.")


def check_headers(headers: Mapping[str, object], what: str) -> None:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", str(name), re.ASCII):
            raise InputError(f"{what} has a key that is not a header's name.")
        if not isinstance(value, str | int) or not str(value).isprintable():
            raise InputError(f"The value of {name} in {what} must be one line of text.")
