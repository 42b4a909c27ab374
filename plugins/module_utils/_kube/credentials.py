"""Turns connection options into a server, a pool of connections and headers, with an expiry."""

from __future__ import annotations

import os
import queue
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import urllib3

from .errors import ConfigError, CredentialsError
from .kubeconfig import Entry, Profile, read_profile, typed
from .login import basic, log_in
from .options import Connection
from .route import proxy_for, server_address
from .transport import open_pool

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_LOAD_SECONDS = 60
# Plugins keep their tokens in files, and some of them cannot share those with a second instance.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, repr=False)
class Session:
    server: str
    route: str  # The server and any proxy, for messages.
    pool: urllib3.PoolManager
    headers: urllib3.HTTPHeaderDict
    namespace: str
    renew_at: float | None


def open_session(connection: Connection, seconds: float) -> Session:
    """Load the credentials afresh. In a thread, because an auth-provider has no time limit of its own."""
    outcome: queue.SimpleQueue[Session | Exception] = queue.SimpleQueue()
    seconds = min(seconds, _LOAD_SECONDS)

    def load() -> None:
        try:
            outcome.put(_load(connection, seconds))
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.put(error)

    try:
        with _ONE_AT_A_TIME:
            threading.Thread(target=load, daemon=True).start()
            result = outcome.get(timeout=seconds + 0.5)  # A plugin is ended first.
    except queue.Empty:
        raise CredentialsError(f"The kubeconfig's credential plugin gave no answer in {seconds:.0f} s.") from None
    if isinstance(result, AttributeError | KeyError | TypeError | ValueError):
        raise ConfigError("the kubeconfig does not have the form of one: a value has the wrong type.") from None
    if isinstance(result, Exception):
        raise result
    return result


def _load(connection: Connection, seconds: float) -> Session:
    profile = _with_options(_source(connection), connection)
    if "server" not in profile.cluster:
        raise ConfigError("the kubeconfig's cluster has no server.")
    server = server_address(typed(profile.cluster, "server", str))
    proxy = proxy_for(
        server,
        option=connection.proxy,
        proxy_url=typed(profile.cluster, "proxy-url", str),
        no_proxy=connection.no_proxy,
        environ=os.environ if connection.use_environment else {},
    )
    login = log_in(profile, seconds)
    authorization = login.authorization
    if server.login and not authorization:
        authorization = basic(*server.login)
    now = time.time()
    return Session(
        server=server.url,
        route=f"{server.url} through the proxy {proxy.url}" if proxy else server.url,
        pool=open_pool(profile.cluster, login, proxy),
        headers=_headers(authorization, profile.user),
        namespace=profile.namespace,
        renew_at=None if login.expiry is None else now + max((login.expiry - now) * 0.8, 1),
    )


def _source(connection: Connection) -> Profile:
    """The first source that applies."""
    if connection.kubeconfig:
        return read_profile(connection.kubeconfig, connection.context)
    identified = connection.api_key or connection.password or connection.client_cert
    if connection.host and identified and not connection.context:
        return Profile()
    if connection.use_environment:
        paths = os.environ.get("KUBECONFIG") or "~/.kube/config"
        if any(os.path.isfile(Path(path).expanduser()) for path in paths.split(":")):  # noqa: PTH113 - never raises
            return read_profile(paths, connection.context)
        if os.environ.get("KUBERNETES_SERVICE_HOST") and not connection.host:
            return _in_a_pod()
    if connection.host and not connection.context:
        return Profile()
    raise ConfigError("no kubeconfig was found. Set kubeconfig, or host and api_key, or their K8S_AUTH_* variables.")


def _in_a_pod() -> Profile:
    try:
        namespace = (SERVICE_ACCOUNT / "namespace").read_text().strip()
    except OSError:
        raise ConfigError("no kubeconfig was found, and this pod has no service account's token mounted.") from None
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ.get("KUBERNETES_SERVICE_PORT") or "443"
    cluster = {
        "server": f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}",
        "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt"),
    }
    return Profile(cluster, {"tokenFile": str(SERVICE_ACCOUNT / "token")}, namespace)


def _with_options(profile: Profile, connection: Connection) -> Profile:
    """Each option takes the place of what the kubeconfig says on the same matter."""
    cluster, user = dict(profile.cluster), dict(profile.user)
    if connection.validate_certs is not None:
        cluster["insecure-skip-tls-verify"] = not connection.validate_certs
    if connection.api_key or (connection.username and connection.password):
        user.pop("token", None)
        user.pop("tokenFile", None)
        user |= {"token": connection.api_key, "username": connection.username, "password": connection.password}
    for entry, key, value in (
        (cluster, "server", connection.host),
        (cluster, "certificate-authority", connection.ca_cert),
        (user, "client-certificate", connection.client_cert),
        (user, "client-key", connection.client_key),
        (user, "as", connection.impersonate_user),
        (user, "as-groups", connection.impersonate_groups),
    ):
        if value:
            entry[key] = value
            entry.pop(f"{key}-data", None)
    return Profile(cluster, user, profile.namespace)


def _headers(authorization: str, user: Entry) -> urllib3.HTTPHeaderDict:
    headers = urllib3.HTTPHeaderDict({"Accept": "application/json", "User-Agent": "scalebench.kube"})
    for name, value in [("Authorization", authorization), *_impersonation(user)]:
        if not value.isprintable():
            what = "the token" if name == "Authorization" else "a name to impersonate"
            raise ConfigError(f"{what} holds a line break or another control character.")
        if value:
            headers.add(name, value.encode().decode("latin-1"))  # The server reads UTF-8, and Python writes Latin-1.
    return headers


def _impersonation(user: Entry) -> Iterator[tuple[str, str]]:
    yield "Impersonate-User", typed(user, "as", str)
    yield "Impersonate-Uid", typed(user, "as-uid", str)
    for group in typed(user, "as-groups", list):
        yield "Impersonate-Group", str(group)
    extra = typed(user, "as-user-extra", dict)
    for key in extra:
        for value in typed(extra, key, list):
            yield f"Impersonate-Extra-{quote(str(key), safe='')}", str(value)
