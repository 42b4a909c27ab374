"""The connection options of every Kubernetes module, and how K8S_AUTH_* fills them. Standard library only."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._errors import InputError
from .._options import PATHS_OR_CONTENT
from .._values import boolean

REQUIRES = ("kubernetes", "yaml")

CONNECTION_SPEC: dict[str, dict[str, Any]] = {
    "kubeconfig": {**PATHS_OR_CONTENT},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "username": {"type": "str"},
    "password": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "impersonate_user": {"type": "str"},
    "impersonate_groups": {"type": "list", "elements": "str"},
    "use_environment": {"type": "bool", "default": True},
}


@dataclass(frozen=True, repr=False)
class Connection:
    """How to reach a cluster. It has no repr, since it holds secrets."""

    kubeconfig: str | Mapping[str, Any] | None = None
    context: str | None = None
    host: str | None = None
    api_key: str | None = None
    username: str | None = None
    password: str | None = None
    validate_certs: bool | None = None
    ca_cert: str | None = None
    client_cert: str | None = None
    client_key: str | None = None
    proxy: str | None = None
    no_proxy: str | None = None
    impersonate_user: str | None = None
    impersonate_groups: list[str] = field(default_factory=list)
    use_environment: bool = True

    @classmethod
    def from_params(cls, params: Mapping[str, Any], environ: Mapping[str, str]) -> Connection:
        """An option wins over its variable. An empty string means unset."""
        use_environment = params.get("use_environment", True)
        values: dict[str, Any] = {"use_environment": use_environment}
        for name, spec in CONNECTION_SPEC.items():
            if params.get(name) not in (None, ""):
                values[name] = params[name]
            elif use_environment:
                variables = [f"K8S_AUTH_{each.upper()}" for each in (name, *spec.get("aliases", ()))]
                if variable := next((each for each in variables if environ.get(each)), None):
                    values[name] = _from_text(variable, environ[variable], spec["type"])
        if not isinstance(values.get("kubeconfig", ""), str | Mapping):
            raise InputError("kubeconfig must be a path, several paths joined by colons, or a dictionary.")
        return cls(**values)


def _from_text(variable: str, text: str, kind: str) -> Any:
    if kind == "list":
        return [part.strip() for part in text.split(",")]
    if kind == "bool":
        return boolean(text, variable)
    return text
