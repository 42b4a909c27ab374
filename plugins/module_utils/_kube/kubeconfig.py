"""Reads and merges kubeconfigs by kubectl's rules. No error quotes a value, since any may be a secret."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from .errors import ConfigError

_SECTIONS = {"clusters": "cluster", "users": "user", "contexts": "context"}
_PATH_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")
_NOT_A_KUBECONFIG = "the kubeconfig does not have the form of one: clusters, users and contexts."
# A "path" that is longer is more likely a whole kubeconfig in base64.
_LONGEST_NAME_SHOWN = 120

Entry = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Profile:
    """One context's cluster and user, under the kubeconfig's own keys. Empty values are left out."""

    cluster: Entry = field(default_factory=dict)
    user: Entry = field(default_factory=dict)
    namespace: str = "default"


def read_profile(source: str | Mapping[str, Any], context: str | None) -> Profile:
    """Of several files, the first that has a name defines it, and the first with a current context sets that."""
    files = _read_files(source) if isinstance(source, str) else [(source, Path())]
    merged: dict[str, dict[str, Entry]] = {section: {} for section in _SECTIONS}
    for content, folder in files:
        if not isinstance(content, Mapping):
            raise ConfigError(_NOT_A_KUBECONFIG)
        context = context or content.get("current-context")
        for section, entries in merged.items():
            for name, entry in _entries(content, section):
                entries.setdefault(name, _anchored(entry, folder))
    known = ", ".join(merged["contexts"]) or "none"
    if not context:
        raise ConfigError(f"the kubeconfig has no current-context. Set context. Its contexts: {known}.")
    chosen = merged["contexts"].get(str(context))
    if chosen is None:
        raise ConfigError(f"the kubeconfig has no context with the name {context}. Its contexts: {known}.")
    cluster = merged["clusters"].get(str(chosen.get("cluster", "")))
    if cluster is None:
        raise ConfigError(f"the kubeconfig does not define the cluster of the context {context}.")
    user = merged["users"].get(str(chosen.get("user", "")), {})
    return Profile(cluster, user, str(chosen.get("namespace", "default")))


def typed(entry: Mapping[str, Any], key: str, kind: type) -> Any:
    """The value under that key. For a missing one, the empty value of its type."""
    value = entry.get(key)
    if value is None:
        return kind()
    if kind is str and type(value) is int:
        return str(value)
    if not isinstance(value, kind):
        wanted = {str: "text", list: "a list", dict: "a dictionary", bool: "true or false"}[kind]
        raise ConfigError(f"{key} in the kubeconfig must be {wanted}.")
    return value


def _read_files(paths: str) -> list[tuple[Any, Path]]:
    """The content and the folder of each file that exists."""
    if "\n" in paths or paths.lstrip().startswith("{"):
        raise ConfigError("kubeconfig is the text of a file. Give its path, or pass it through from_yaml.")
    candidates = [Path(path).expanduser() for path in paths.split(":") if path]
    existing = [path for path in candidates if os.path.exists(path)]  # noqa: PTH110 - Path's raises for a long name
    if not existing:
        if len(paths) > _LONGEST_NAME_SHOWN and not paths.startswith(("/", "~", ".")):
            raise ConfigError("kubeconfig is not the path of a file.")
        longest_name = max(len(name) for name in paths.split("/"))
        shown = paths if longest_name <= _LONGEST_NAME_SHOWN else "(hidden)"
        raise ConfigError(f"the kubeconfig {shown} does not exist.")
    return [(_parse(path), path.absolute().parent) for path in existing]


def _parse(path: Path) -> Any:
    try:
        return next(yaml.load_all(path.read_bytes(), yaml.CSafeLoader), None) or {}
    except OSError as error:
        raise ConfigError(f"the kubeconfig {path} cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, KeyError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise ConfigError(f"the kubeconfig {path} is not valid YAML{place}.") from None


def _entries(content: Mapping[str, Any], section: str) -> list[tuple[str, Entry]]:
    found = []
    for item in typed(content, section, list):
        if not isinstance(item, Mapping):
            raise ConfigError(_NOT_A_KUBECONFIG)
        entry = typed(item, _SECTIONS[section], dict)
        found.append((str(item.get("name", "")), {k: v for k, v in entry.items() if v not in (None, "", [], {})}))
    return found


def _anchored(entry: Entry, folder: Path) -> Entry:
    """A relative path starts at the file that holds it. So does a plugin's command, if it has a slash."""
    entry = entry | {key: str(folder / entry[key]) for key in _PATH_KEYS if isinstance(entry.get(key), str)}
    plugin = entry.get("exec")
    if isinstance(plugin, dict) and "/" in str(plugin.get("command")):
        entry["exec"] = plugin | {"command": str(folder.absolute() / str(plugin["command"]))}
    return entry
