"""A long-lived program, as data."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Server:
    name: str
    argv: list[str]
    files: Mapping[Path, str] = field(default_factory=dict)  # what it reads when it starts
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def digest(self) -> str:
        """Differs whenever the server has to be restarted."""
        parts = [self.argv, {str(path): text for path, text in self.files.items()}, self.env]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def command(program: Path, **flags: object) -> list[str]:
    """`command(etcd, data_dir="/x")` is `etcd --data-dir=/x`."""
    return [str(program), *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())]
