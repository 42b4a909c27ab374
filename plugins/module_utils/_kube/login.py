"""What proves who we are: a token, a password or a certificate, from the kubeconfig itself or from its plugin."""

from __future__ import annotations

import base64
import copy
import json
import os
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from .errors import ConfigError
from .kubeconfig import Entry, Profile, typed
from .resources import dig
from .text import printable

_TOKEN_FILE_SECONDS = 60  # The kubelet, for one, rotates such a file.
_EXEC_EXTENSION = "client.authentication.k8s.io/exec"


@dataclass(frozen=True, repr=False)
class Login:
    authorization: str = ""
    certificate: bytes = b""
    key: bytes = b""
    expiry: float | None = None


def log_in(profile: Profile, seconds: float) -> Login:
    """As in kubectl, the plugin runs only for a user with no other credentials."""
    user = profile.user
    certificate, key = pem(user, "client-certificate"), pem(user, "client-key")
    authorization, expiry = _authorization(user)
    if "exec" in user and not (authorization or certificate):
        return _run_plugin(typed(user, "exec", dict), profile.cluster, seconds)
    return Login(authorization, certificate, key, expiry)


def pem(entry: Entry, key: str) -> bytes:
    """A certificate or a key, embedded or in a file. Empty if there is none."""
    if encoded := entry.get(f"{key}-data"):
        try:
            return base64.b64decode(encoded)
        except (ValueError, TypeError):
            raise ConfigError(f"{key}-data in the kubeconfig is not base64.") from None
    return _read(entry, key) if key in entry else b""


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode()


def _read(entry: Entry, key: str) -> bytes:
    options = {"certificate-authority": "ca_cert", "client-certificate": "client_cert", "client-key": "client_key"}
    name = f"the kubeconfig's {key}"
    if key in options:
        name = f"{options[key]}, or {name},"
    try:
        return Path(typed(entry, key, str)).read_bytes()
    except OSError as error:
        raise ConfigError(f"{name} is not the path of a file that can be read: {error.strerror}.") from None


def _authorization(user: Entry) -> tuple[str, float | None]:
    """The header's value, and when it expires."""
    token = typed(user, "token", str).strip()
    if "tokenFile" in user:
        try:
            token = _read(user, "tokenFile").decode(errors="replace").strip() or token
        except ConfigError:
            if not token:
                raise
        return f"Bearer {token}", time.time() + _TOKEN_FILE_SECONDS
    if token:
        return f"Bearer {token}", None
    if "username" in user:
        return basic(typed(user, "username", str), typed(user, "password", str)), None
    if "auth-provider" in user:
        return _ask_provider(typed(user, "auth-provider", dict))
    return "", None


def _ask_provider(provider: Entry) -> tuple[str, float | None]:
    """The forerunners of plugins, `oidc` and `gcp`, which the Kubernetes library can refresh."""
    from kubernetes.client import Configuration  # The import takes a second.
    from kubernetes.config.kube_config import KubeConfigLoader

    content = {
        "contexts": [{"name": "only", "context": {"cluster": "only", "user": "only"}}],
        "clusters": [{"name": "only", "cluster": {}}],
        "users": [{"name": "only", "user": {"auth-provider": copy.deepcopy(provider)}}],
    }
    advice = "Log in again, or change to a credential plugin."
    config = Configuration()
    try:
        loader = KubeConfigLoader(content, active_context="only")
        loader.load_and_set(config)
    except Exception as error:  # noqa: BLE001 - the library's messages quote the user's entry
        raise ConfigError(f"the kubeconfig's auth-provider failed with {type(error).__name__}. {advice}") from None
    if not (authorization := config.api_key.get("BearerToken")):
        raise ConfigError(f"the kubeconfig's auth-provider gave no token. {advice}")
    expiry = getattr(loader, "expiry", None)
    return authorization, expiry.timestamp() if expiry else None


def _run_plugin(plugin: Entry, cluster: Entry, seconds: float) -> Login:
    command = typed(plugin, "command", str)
    if not command or not plugin.get("apiVersion"):
        raise ConfigError("the kubeconfig's credential plugin needs a command and an apiVersion.")
    if plugin.get("interactiveMode") == "Always":
        raise ConfigError("the kubeconfig's credential plugin needs a terminal (interactiveMode), and a task has none.")
    spec: dict[str, Any] = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        spec["cluster"] = _cluster_info(cluster)
    request = {"apiVersion": plugin["apiVersion"], "kind": "ExecCredential", "spec": spec}
    variables = {typed(each, "name", str): typed(each, "value", str) for each in typed(plugin, "env", list)}
    try:
        done = subprocess.run(
            [command, *map(str, typed(plugin, "args", list))],
            env={**os.environ, **variables, "KUBERNETES_EXEC_INFO": json.dumps(request)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise ConfigError(f"the kubeconfig's credential plugin gave no answer in {seconds:.0f} s.") from None
    except OSError as error:
        problem = f"the kubeconfig's credential plugin failed: {command} cannot be run: {error.strerror}."
        raise ConfigError(f"{problem} {typed(plugin, 'installHint', str)}".strip()) from None
    if done.returncode:
        said = printable(done.stderr.decode(errors="replace")).strip()
        raise ConfigError(f"the kubeconfig's credential plugin failed with exit code {done.returncode}. {said}".strip())
    return _plugin_login(done.stdout, plugin["apiVersion"])


def _cluster_info(cluster: Entry) -> Entry:
    passed_on = ("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url", "disable-compression")
    info = {key: cluster[key] for key in passed_on if key in cluster}
    if authority := pem(cluster, "certificate-authority"):
        info["certificate-authority-data"] = base64.b64encode(authority).decode()
    for extension in typed(cluster, "extensions", list):
        if dig(extension, "name") == _EXEC_EXTENSION:
            info["config"] = extension.get("extension")
    return info


def _plugin_login(output: bytes, api_version: str) -> Login:
    problem = "the kubeconfig's credential plugin failed: its output"
    try:
        answer = json.loads(output)
        token, certificate, key, expires = (
            dig(answer, "status", name, default="").strip()
            for name in ("token", "clientCertificateData", "clientKeyData", "expirationTimestamp")
        )
        expiry = datetime.fromisoformat(expires).timestamp() if expires else None
    except (ValueError, AttributeError):
        raise ConfigError(f"{problem} is not an ExecCredential in JSON.") from None
    if dig(answer, "apiVersion") != api_version:
        raise ConfigError(f"{problem} does not have the apiVersion {api_version}.")
    if not token and not (certificate and key):
        raise ConfigError(f"{problem} has neither a token nor a certificate with its key.")
    return Login(f"Bearer {token}" if token else "", certificate.encode(), key.encode(), expiry)
