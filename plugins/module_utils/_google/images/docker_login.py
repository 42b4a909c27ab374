"""Puts a token into Docker's configuration, as `docker login` does."""

from __future__ import annotations

import base64
import json
import os
from pathlib import Path
from typing import Any

from ..._errors import HostError, InputError
from ..._files import write_private

_USER = "oauth2accesstoken"


class DockerConfig:
    def __init__(self, folder: str | None, host: str) -> None:
        self.path = (Path(folder or os.environ.get("DOCKER_CONFIG") or "~/.docker") / "config.json").expanduser()
        self._host = host
        self._read()  # So that a damaged file stops the task before any change.

    def _read(self) -> dict[str, Any]:
        try:
            content = self.path.read_bytes().strip() if self.path.exists() else b""
            config = json.loads(content or b"{}")
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
        except ValueError:
            config = None
        if not isinstance(config, dict) or not all(
            isinstance(config.get(k) or {}, dict) for k in ("auths", "credHelpers")
        ):
            raise InputError(f"{self.path} is not a Docker configuration in JSON. Fix it, or set docker_config.")
        return config

    def log_in(self, token: str | None) -> bool:
        """Whether the registry is new to the file: a fresh token is no change. Without a token nothing is written."""
        config = self._read()
        auths, helpers = config.get("auths") or {}, config.get("credHelpers") or {}
        if helpers.get(self._host):
            return False  # Such as gcloud's, which fetches tokens itself.
        changed = not (auths.get(self._host) or {}).get("auth")
        if config.get("credsStore") and self._host not in helpers:
            # Docker would ask the keychain and not read the file. An empty helper exempts this one registry.
            config["credHelpers"], changed = helpers | {self._host: ""}, True
        if token:
            config["auths"] = auths | {self._host: {"auth": base64.b64encode(f"{_USER}:{token}".encode()).decode()}}
            self._write(config)
        return changed

    def _write(self, config: dict[str, Any]) -> None:
        try:
            write_private(self.path.resolve(), json.dumps(config, indent="\t") + "\n")
        except OSError as error:
            raise HostError(f"Cannot write {self.path}: {error.strerror}.") from error
