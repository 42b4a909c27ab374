"""A cluster's entry in a kubeconfig. It holds no token but a plugin that gets them, so it does not expire."""

from __future__ import annotations

import copy
import fcntl
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import yaml

from ..._errors import HostError, InputError
from ..._files import write_private
from ..._yaml import documents, read_bytes
from .. import token_plugin
from ..client import Client, Json
from .fields import dig

_SECTIONS = {"clusters": "cluster", "users": "user", "contexts": "context"}
_USERS_OWN = ("namespace", "proxy-url")
_METADATA = ("GCE_METADATA_HOST", "GCE_METADATA_IP")


def context_name(project: str, location: str, name: str) -> str:
    """The name that gcloud gives the cluster's context."""
    return f"gke_{project}_{location}_{name}"


def content(client: Client, cluster: Json, key_file: Path | None = None) -> Json:
    """A kubeconfig for this cluster alone. A key given as text renews tokens only from a `key_file` that holds it."""
    name = context_name(client.project, cluster["location"], cluster["name"])
    server = {
        "server": f"https://{cluster.get('endpoint')}",
        "certificate-authority-data": dig(cluster, "masterAuth.clusterCaCertificate"),
    }
    endpoints = cluster.get("controlPlaneEndpointsConfig", {})
    if "ipEndpointsConfig" in endpoints and not dig(endpoints, "ipEndpointsConfig.enabled"):
        server = {"server": f"https://{dig(endpoints, 'dnsEndpointConfig.endpoint')}"}  # with a public certificate
    entries = {"clusters": server, "users": _user(client, key_file), "contexts": {"cluster": name, "user": name}}
    sections = {section: [{"name": name, _SECTIONS[section]: entry}] for section, entry in entries.items()}
    return {"apiVersion": "v1", "kind": "Config", **sections, "current-context": name}


def _user(client: Client, key_file: Path | None) -> Json:
    login = client.credentials.login
    if login.token or (login.key_text and not key_file):
        return {"token": client.token()}
    key = ""
    if login.key_text:
        key = str(key_file)
    elif login.key_file:
        key = str(Path(login.key_file).absolute())
    # kubectl is to be who the task was, whatever its own environment says.
    env = {name: os.environ[name] for name in _METADATA if os.environ.get(name) and not key}
    for name in ("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"):
        if login.kind == "application" and os.environ.get(name):
            env[name] = str(Path(os.environ[name]).absolute())
    arguments = [login.kind, ",".join(login.scopes), key, login.email or ""]
    plugin = {
        "apiVersion": "client.authentication.k8s.io/v1",
        "command": sys.executable,
        "args": ["-P", "-c", inspect.getsource(token_plugin), *arguments],
        "env": [{"name": name, "value": value} for name, value in env.items()] or None,
        "interactiveMode": "Never",
        "installHint": "The Python that wrote this entry is gone. scalebench.kube.gke_cluster_info writes it again.",
    }
    return {"exec": {field: value for field, value in plugin.items() if value}}


class Kubeconfig:
    """One context in a file that others share. Made before anything is changed, since it checks the file."""

    def __init__(self, path: str, context: str, *, check_mode: bool) -> None:
        if ":" in path:
            raise InputError("kubeconfig must be the path of one file, without a colon.")
        self.path, self.context, self._check_mode = Path(path).resolve(), context, check_mode
        # Not in the kubeconfig, where `kubectl config view` would print it.
        self._key_file = self.path.with_name(f"{self.path.name}.{context}.key")
        folder = next(each for each in self.path.parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise InputError(f"Cannot write the kubeconfig {self.path}: {folder} is not a folder that may be written.")
        self._read()

    def add(self, client: Client, cluster: Json) -> bool:
        """Whether that changed anything. The current context is set only where the file has none."""
        ours = content(client, cluster, self._key_file)

        def edit(config: Json) -> None:
            for section, key in _SECTIONS.items():
                entries = config[section] = config.get(section) or []
                if not (same := [each for each in entries if each.get("name") == self.context]):
                    entries += ours[section]
                for entry in same:
                    kept = {name: value for name, value in (entry.get(key) or {}).items() if name in _USERS_OWN}
                    entry[key] = kept | ours[section][0][key]
            config |= {key: ours[key] for key in ("apiVersion", "kind", "current-context") if not config.get(key)}

        return self._change(edit, client.credentials.login.key_text)

    def remove(self) -> bool:
        def edit(config: Json) -> None:
            for section in _SECTIONS:
                if config.get(section):
                    config[section] = [each for each in config[section] if each.get("name") != self.context]
            if config.get("current-context") == self.context:
                config["current-context"] = ""

        before = self._read()
        after = copy.deepcopy(before)
        edit(after)
        return (after != before or self._key_file.exists()) and self._change(edit, None)

    def _read(self) -> Json:
        if not self.path.exists():
            return {}
        if not self.path.is_file():
            raise InputError(f"The kubeconfig {self.path} is not a plain file.")
        config, *more = documents(read_bytes(str(self.path)), str(self.path)) or [{}]
        sound = isinstance(config, dict) and not more and config.get("kind", "Config") == "Config"
        sections = [config.get(section) or [] for section in _SECTIONS] if sound else [None]
        sound = all(isinstance(each, list) and all(isinstance(entry, dict) for entry in each) for each in sections)
        if not sound or (config and not config.keys() & {"kind", *_SECTIONS}):
            raise InputError(f"{self.path} is not a kubeconfig, so it is left alone. Name another file.")
        return dict(config)

    def _change(self, edit: Callable[[Json], None], key: str | None) -> bool:
        try:
            with ExitStack() as stack:
                if not self._check_mode:  # Tasks for several clusters may share the file.
                    self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    folder = os.open(self.path.parent, os.O_RDONLY)
                    stack.callback(os.close, folder)
                    fcntl.flock(folder, fcntl.LOCK_EX)
                before = self._read()
                after = copy.deepcopy(before)
                edit(after)
                new_key = key != (self._key_file.read_bytes().decode() if self._key_file.exists() else None)
                changed = after != before or (self.path.exists() and self.path.stat().st_mode & 0o777 != 0o600)
                if not self._check_mode:
                    if key is None:
                        self._key_file.unlink(missing_ok=True)
                    elif new_key:
                        write_private(self._key_file, key)
                    if changed:
                        write_private(self.path, yaml.safe_dump(after, sort_keys=False))
                return changed or new_key
        except OSError as error:
            raise HostError(f"Cannot write the kubeconfig {self.path}: {error.strerror}.") from None
