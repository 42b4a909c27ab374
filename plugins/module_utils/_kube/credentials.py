"""Turns connection options into a server, a TLS context and an Authorization header, with an expiry."""

from __future__ import annotations

import logging
import os
import queue
import re
import socket
import ssl
import tempfile
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from pathlib import Path

import urllib3
import yaml
from kubernetes.client import Configuration
from kubernetes.client.rest import RESTClientObject
from kubernetes.config import ConfigException, load_incluster_config
from kubernetes.config.kube_config import KubeConfigLoader, KubeConfigMerger

from .errors import CredentialsError
from .options import Connection

# The kernel declares a connection dead after this long without any packet from the other end.
KEEPALIVE_SECONDS = 5
_KEEPALIVE = {"TCP_KEEPIDLE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 3}
_LOAD_SECONDS = 60
# The library shares its temporary files, and logs a plugin's failure, across all threads.
_ONE_AT_A_TIME = threading.Lock()
# A key, or a whole kubeconfig in base64, that was given in place of a path is quoted as a missing file.
_ENCODED = re.compile(r"[A-Za-z0-9+/=\\\r\n]{120,}")


@dataclass(frozen=True, repr=False)
class Session:
    server: str
    pool: urllib3.PoolManager
    headers: urllib3.HTTPHeaderDict
    namespace: str
    renew_at: float | None


def open_session(connection: Connection, seconds: float) -> Session:
    """Load the credentials afresh. In a thread, because an exec plugin has no time limit of its own."""
    outcome: queue.SimpleQueue[Session | Exception] = queue.SimpleQueue()

    def load() -> None:
        try:
            # The library writes embedded keys to files. They last only until the TLS context has read them.
            with tempfile.TemporaryDirectory(prefix="scalebench-") as scratch:
                session = _load(connection, scratch)
            outcome.put(session)
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            outcome.put(error)

    seconds = min(seconds, _LOAD_SECONDS)
    try:
        with _ONE_AT_A_TIME:
            threading.Thread(target=load, daemon=True).start()
            result = outcome.get(timeout=seconds)
    except queue.Empty:
        raise CredentialsError(f"The kubeconfig's credential plugin gave no answer in {seconds:.0f} s.") from None
    if isinstance(result, yaml.YAMLError):
        mark = getattr(result, "problem_mark", None)  # The error's own text would quote the file.
        raise CredentialsError("The kubeconfig is not valid YAML" + (f" at line {mark.line + 1}." if mark else "."))
    if isinstance(result, ConfigException | OSError | ValueError):
        raise CredentialsError(f"Cannot load the Kubernetes credentials: {_ENCODED.sub('(hidden)', str(result))}")
    if isinstance(result, AttributeError | KeyError | TypeError):
        raise CredentialsError("The kubeconfig does not have the form of one: clusters, users and contexts.")
    if isinstance(result, Exception):
        raise result
    return result


def _load(connection: Connection, scratch: str) -> Session:
    config = Configuration(**({} if connection.use_environment else {"proxy": "", "no_proxy": ""}))
    namespace, expiry = _load_source(connection, config, scratch)
    if connection.host:
        config.host = connection.host if "://" in connection.host else f"https://{connection.host}"
    for attribute, value in {
        "verify_ssl": connection.validate_certs,
        "ssl_ca_cert": connection.ca_cert,
        "cert_file": connection.client_cert,
        "key_file": connection.client_key,
        "proxy": connection.proxy,
        "no_proxy": connection.no_proxy,
    }.items():
        if value is not None:
            setattr(config, attribute, value)
    now = time.time()
    renew_at = None if expiry is None else now + max((expiry - now) * 0.8, 1)
    return Session(config.host.rstrip("/"), _pool(config), _headers(connection, config), namespace, renew_at)


def _load_source(connection: Connection, config: Configuration, scratch: str) -> tuple[str, float | None]:
    """Fill `config` from the first source that applies. Returns the default namespace and the expiry."""
    if connection.kubeconfig:
        return _load_kubeconfig(connection.kubeconfig, connection.context, config, scratch)
    identified = connection.api_key or connection.password or connection.client_cert
    if connection.host and identified and not connection.context:
        return "default", None
    if connection.use_environment:
        paths = os.environ.get("KUBECONFIG") or "~/.kube/config"
        if any(Path(path).expanduser().is_file() for path in paths.split(":")):
            return _load_kubeconfig(paths, connection.context, config, scratch)
        if os.environ.get("KUBERNETES_SERVICE_HOST") and not connection.host:
            load_incluster_config(config)
            own = Path(config.ssl_ca_cert).with_name("namespace")
            return own.read_text().strip(), time.time() + 60  # The kubelet rotates the token file.
    if connection.host and not connection.context:
        return "default", None
    raise ConfigException(
        "no kubeconfig was found. Set kubeconfig, or host and api_key, or their K8S_AUTH_* variables."
    )


def _load_kubeconfig(
    source: str | Mapping[str, object], context: str | None, config: Configuration, scratch: str
) -> tuple[str, float | None]:
    content = source
    if isinstance(source, str):
        if "\n" in source or source.lstrip().startswith("{"):
            raise ConfigException("kubeconfig is the text of a file. Give its path, or pass it through from_yaml.")
        merger = KubeConfigMerger(source)
        if merger.config is None:
            raise ConfigException(f"the kubeconfig {source} does not exist.")
        content = merger.config
        # Of several files, kubectl takes the first one's current context and the library the last one's.
        context = context or next(filter(None, (f.get("current-context") for f in merger.config_files.values())), None)
    loader = KubeConfigLoader(content, active_context=context, config_base_path=None, temp_file_path=scratch)
    # The library only logs a failed exec plugin, and would go on as an anonymous user.
    logged = BufferingHandler(capacity=100)
    logged.setLevel(logging.ERROR)
    logging.getLogger().addHandler(logged)
    try:
        loader.load_and_set(config)
    finally:
        logging.getLogger().removeHandler(logged)
    if logged.buffer:
        raise ConfigException(f"the kubeconfig's credential plugin failed: {logged.buffer[0].getMessage()}")
    expiry = getattr(loader, "expiry", None)
    return loader.current_context["context"].get("namespace") or "default", expiry.timestamp() if expiry else None


def _headers(connection: Connection, config: Configuration) -> urllib3.HTTPHeaderDict:
    headers = urllib3.HTTPHeaderDict({"Accept": "application/json", "User-Agent": "scalebench.kube"})
    if connection.api_key:
        headers["Authorization"] = f"Bearer {connection.api_key.strip()}"
    elif connection.username and connection.password:
        headers.update(urllib3.make_headers(basic_auth=f"{connection.username}:{connection.password}"))
    elif token := config.api_key.get("BearerToken"):
        headers["Authorization"] = token.strip()
    if not headers.get("Authorization", "").isprintable():
        raise ConfigException("the token holds a line break or another control character.")
    if connection.impersonate_user:
        headers["Impersonate-User"] = connection.impersonate_user
    for group in connection.impersonate_groups:
        headers.add("Impersonate-Group", group)
    return headers


def _pool(config: Configuration) -> urllib3.PoolManager:
    for path in (config.ssl_ca_cert, config.cert_file, config.key_file):
        if path and not Path(path).is_file():
            raise ConfigException("ca_cert, client_cert or client_key is not the path of a file.")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not config.verify_ssl:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    elif config.ssl_ca_cert:
        tls.load_verify_locations(config.ssl_ca_cert)
    else:
        tls.load_default_certs()
    if config.cert_file:
        tls.load_cert_chain(config.cert_file, config.key_file)
    config.ssl_ca_cert = config.cert_file = config.key_file = None
    config.connection_pool_maxsize = 32
    config.socket_options = [
        (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
        (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
        *((socket.IPPROTO_TCP, getattr(socket, name), n) for name, n in _KEEPALIVE.items() if hasattr(socket, name)),
    ]
    pool: urllib3.PoolManager = RESTClientObject(config).pool_manager
    pool.connection_pool_kw["ssl_context"] = tls
    return pool
