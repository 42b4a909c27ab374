"""The way to an API server: its address, and the proxy that kubectl would take to it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from urllib.parse import unquote, urlsplit

from .errors import ConfigError

_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


@dataclass(frozen=True)
class Address:
    """A URL, with its login set apart so that `url` can be shown."""

    url: str
    scheme: str
    host: str
    port: int
    login: tuple[str, str] | None = field(repr=False)


def server_address(text: str) -> Address:
    return _parse(text, "the API server's address", ("https", "http"))


def proxy_for(
    server: Address, *, option: str | None, proxy_url: str, no_proxy: str | None, environ: Mapping[str, str]
) -> Address | None:
    """The first proxy that is set, unless the server is among its exceptions.

    | proxy                      | exceptions                          |
    |----------------------------|-------------------------------------|
    | the option                 | no_proxy, else NO_PROXY             |
    | the kubeconfig's proxy-url | no_proxy                            |
    | HTTPS_PROXY or HTTP_PROXY  | no_proxy, else NO_PROXY; loopback   |
    """
    exceptions = no_proxy or _variable(environ, "no_proxy")
    if option:
        chosen = option
    elif proxy_url:
        chosen, exceptions = proxy_url, no_proxy or ""
    else:
        chosen = _variable(environ, f"{server.scheme}_proxy")
        exceptions += ",127.0.0.0/8,::1"
        if server.host == "localhost":
            return None
    if not chosen or any(_covers(each.strip().lower(), server) for each in exceptions.split(",")):
        return None
    return _parse(chosen, "the proxy's address", tuple(_DEFAULT_PORTS))


def _variable(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name.upper()) or environ.get(name, "")


def _covers(exception: str, server: Address) -> bool:
    """`example.com` covers itself and the names under it, `.example.com` only the latter. A port narrows either."""
    if exception == "*":
        return True
    name = exception.removesuffix(f":{server.port}")
    with contextlib.suppress(ValueError):
        return ip_address(server.host) in ip_network(name.strip("[]"), strict=False)
    name = name.removeprefix("*")
    return bool(name) and (server.host == name or server.host.endswith("." + name.removeprefix(".")))


def _parse(text: str, what: str, schemes: tuple[str, ...]) -> Address:
    """Without a scheme, it is the first of `schemes`. Errors do not quote the text, which may hold a password."""
    text = text.strip()
    invalid = ConfigError(
        f"{what} is not a valid URL. It must begin with {' or '.join(f'{each}://' for each in schemes)}, "
        "and have no query. In a login, percent-encode characters such as /, ? and #."
    )
    try:
        parts = urlsplit(text if "://" in text else f"{schemes[0]}://{text}")
        port = parts.port
    except ValueError:
        raise invalid from None
    if parts.scheme not in schemes or not parts.hostname or parts.query or parts.fragment or "@" in parts.path:
        raise invalid
    login = (unquote(parts.username or ""), unquote(parts.password or "")) if "@" in parts.netloc else None
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    return Address(url, parts.scheme, parts.hostname, port or _DEFAULT_PORTS[parts.scheme], login)
