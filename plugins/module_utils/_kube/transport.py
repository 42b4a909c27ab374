"""TLS contexts and pools of connections, direct or through a proxy."""

from __future__ import annotations

import importlib.util
import socket
import ssl
import tempfile
from typing import Any

import urllib3

from .errors import ConfigError
from .kubeconfig import Entry, typed
from .login import Login, basic, pem
from .route import Address

# The kernel declares a connection dead after this long without any packet from the other end.
KEEPALIVE_SECONDS = 5
_KEEPALIVE = {"TCP_KEEPIDLE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 3}
_SOCKET_OPTIONS = [
    (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    *((socket.IPPROTO_TCP, getattr(socket, name), n) for name, n in _KEEPALIVE.items() if hasattr(socket, name)),
]
_POOL_SIZE = 32


def open_pool(cluster: Entry, login: Login, proxy: Address | None) -> urllib3.PoolManager:
    tls = _trusting(cluster)
    if login.certificate:
        _add_certificate(tls, login)
    options: dict[str, Any] = {
        "ssl_context": tls,
        "cert_reqs": tls.verify_mode,
        "maxsize": _POOL_SIZE,
        "socket_options": _SOCKET_OPTIONS,
    }
    if name := typed(cluster, "tls-server-name", str):
        options["server_hostname"] = name
    if proxy is None:
        return urllib3.PoolManager(**options)
    if proxy.scheme.startswith("socks"):
        return _socks_pool(proxy, options)
    if proxy.scheme == "https":
        # kubectl checks a proxy against the cluster's authority. A company's proxy has one that the system knows.
        options["proxy_ssl_context"] = _trusting(cluster)
        options["proxy_ssl_context"].load_default_certs()
    headers = {"Proxy-Authorization": basic(*proxy.login)} if proxy.login else {}
    return urllib3.ProxyManager(proxy.url, proxy_headers=headers, **options)


def connect(manager: urllib3.PoolManager, server: str, seconds: float) -> Any:
    """A socket to the server by the pool's route, past the proxy and the TLS handshake. The caller closes it."""
    pool = manager.connection_from_url(server)
    connection: Any = pool._new_conn()
    connection.timeout = seconds
    try:
        if manager.proxy:
            target = urllib3.util.parse_url(server)
            connection.set_tunnel(target.host, target.port, pool.proxy_headers, manager.proxy.scheme)
        connection.connect()
    except BaseException:
        connection.close()
        raise
    return connection.sock


def _socks_pool(proxy: Address, options: dict[str, Any]) -> urllib3.PoolManager:
    if not importlib.util.find_spec("socks"):
        raise ConfigError("a SOCKS proxy needs the Python library PySocks. Install it with `pip install PySocks`.")
    from urllib3.contrib.socks import SOCKSProxyManager

    username, password = proxy.login or (None, None)
    # With socks5h the proxy resolves the server's name, as it does for kubectl under either scheme.
    return SOCKSProxyManager(f"socks5h://{proxy.url.partition('://')[2]}", username, password, **options)


def _trusting(cluster: Entry) -> ssl.SSLContext:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if typed(cluster, "insecure-skip-tls-verify", bool):
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif authority := pem(cluster, "certificate-authority"):
        tls.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # As in Go, what is trusted need not be a root.
        try:
            tls.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError):
            raise ConfigError("ca_cert, or the kubeconfig's certificate-authority, holds no PEM certificate.") from None
    else:
        tls.load_default_certs()
    return tls


def _add_certificate(tls: ssl.SSLContext, login: Login) -> None:
    """OpenSSL reads a key only from a file, which is private and lasts only until then."""
    with tempfile.NamedTemporaryFile(prefix="scalebench-") as file:
        file.write(login.certificate + b"\n" + login.key + b"\n")
        file.flush()
        try:
            tls.load_cert_chain(file.name, password="")  # With none, OpenSSL would ask the terminal for one.
        except ssl.SSLError:
            raise ConfigError("the client's certificate and key must be a matching pair, in unencrypted PEM.") from None
