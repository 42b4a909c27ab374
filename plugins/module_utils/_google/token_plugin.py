"""Gets Google tokens. A kubeconfig holds this file's text as its credential plugin, so it imports nothing of ours."""

import json
import sys
from pathlib import Path
from typing import Any

import google.auth
from google.auth import compute_engine
from google.auth.exceptions import GoogleAuthError
from google.auth.transport.requests import Request
from google.oauth2 import service_account


def load(kind: str, scopes: list[str], key: bytes, email: str) -> tuple[Any, str | None]:
    """The credentials, and the project that they name."""
    if kind == "serviceaccount":
        credentials = service_account.Credentials.from_service_account_info(json.loads(key), scopes=scopes)
        return credentials, credentials.project_id
    if kind == "machineaccount":
        return compute_engine.Credentials(email or "default"), None
    return google.auth.default(scopes=scopes)


def main(kind: str, scopes: str, key_file: str, email: str) -> None:
    try:
        credentials, _ = load(kind, scopes.split(","), Path(key_file).read_bytes() if key_file else b"", email)
        credentials.refresh(Request())
    except (GoogleAuthError, OSError, ValueError) as error:
        sys.exit(f"Cannot get a Google token: {error}")
    status = {"token": credentials.token, "expirationTimestamp": f"{credentials.expiry:%Y-%m-%dT%H:%M:%SZ}"}
    print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}))


if __name__ == "__main__":
    main(*sys.argv[1:])
