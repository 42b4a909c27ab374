"""The options of every Google module, and how GCP_* fills them. Standard library only."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from .._errors import InputError
from .._names import nearest

# Looking for a module of a package that is not there raises.
REQUIRES = ("google.auth" if find_spec("google") else "google", "requests", "yaml")
APIS = ("artifactregistry", "bigquery", "cloudbuild", "cloudresourcemanager", "compute", "container", "iam", "storage")
AUTH_KINDS = ["application", "serviceaccount", "machineaccount", "accesstoken"]

GOOGLE_SPEC: dict[str, dict[str, Any]] = {
    "project": {"type": "str"},
    "auth_kind": {"type": "str", "choices": AUTH_KINDS},
    "service_account_file": {"type": "path"},
    # no_log would blank each value of the key, such as the project's id, wherever it stands in the result.
    "service_account_contents": {"type": "raw", "no_log": False},
    "service_account_email": {"type": "str"},
    "access_token": {"type": "str", "no_log": True},
    "auth_scopes": {"type": "list", "elements": "str"},
    "api_endpoints": {"type": "dict"},
}

# With the second, a cluster's RBAC sees the account's address and not its number.
_SCOPES = ("cloud-platform", "userinfo.email")
_KIND_OF = {
    "service_account_file": "serviceaccount",
    "service_account_contents": "serviceaccount",
    "access_token": "accesstoken",
}


@dataclass(frozen=True, repr=False)
class Login:
    """Who calls Google. It has no repr, since it holds secrets."""

    kind: str
    scopes: tuple[str, ...]
    key_file: str | None = None
    key_text: str | None = None
    email: str | None = None
    token: str | None = None

    @classmethod
    def from_params(cls, params: Mapping[str, Any], environ: Mapping[str, str]) -> Login:
        """Credentials in the options win over any in the variables. An empty string means unset."""
        options = {name: params[name] for name in _KIND_OF if params.get(name)}
        variables = {name: value for name in _KIND_OF if (value := environ.get(f"GCP_{name.upper()}"))}
        kind = params.get("auth_kind") or (None if options else environ.get("GCP_AUTH_KIND"))
        if kind and kind not in AUTH_KINDS:
            raise InputError(f"GCP_AUTH_KIND cannot be {kind!r}. {nearest(kind, AUTH_KINDS)}")
        if stray := [name for name in options if kind not in (None, _KIND_OF[name])]:
            raise InputError(f"{stray[0]} goes with auth_kind {_KIND_OF[stray[0]]}, not {kind}.")
        given = options or {name: value for name, value in variables.items() if kind in (None, "", _KIND_OF[name])}
        if len(given) > 1:
            names = given if options else [f"GCP_{name.upper()}" for name in given]
            raise InputError(f"Set only one of {' and '.join(names)}.")
        if not given and (needed := [name for name in _KIND_OF if _KIND_OF[name] == kind]):
            raise InputError(f"auth_kind {kind} needs {' or '.join(needed)}, or GCP_{needed[0].upper()}.")
        scopes = params.get("auth_scopes") or environ.get("GCP_SCOPES", "").split(",")
        contents = given.get("service_account_contents")
        return cls(
            kind=kind or next((_KIND_OF[name] for name in given), "application"),
            scopes=tuple(scope_url(each) for each in [each.strip() for each in scopes if each.strip()] or _SCOPES),
            key_file=given.get("service_account_file"),
            key_text=contents if isinstance(contents, str | None) else json.dumps(contents),
            email=params.get("service_account_email") or environ.get("GCP_SERVICE_ACCOUNT_EMAIL") or None,
            token=given.get("access_token", "").strip() or None,
        )


def scope_url(scope: str) -> str:
    return scope if "://" in scope or scope == "openid" else f"https://www.googleapis.com/auth/{scope}"


def endpoints(params: Mapping[str, Any], environ: Mapping[str, str]) -> dict[str, str]:
    """The root URL of each API. An override may end in the API's version, as gcloud's do for Compute and Storage."""
    given = params.get("api_endpoints") or {}
    if unknown := [api for api in given if api not in APIS]:
        raise InputError(f"api_endpoints has no API {unknown[0]!r}. {nearest(unknown[0], APIS)}")
    roots = {}
    for api in APIS:
        url = str(given.get(api) or environ.get(f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api.upper()}") or "").strip()
        if url and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
            raise InputError(f"The endpoint of the {api} API must be a URL that starts with https://, not {url!r}.")
        roots[api] = re.sub(r"(/(compute/|storage/)?v1|/bigquery/v2)?/*$", "", url) or f"https://{api}.googleapis.com"
    return roots
