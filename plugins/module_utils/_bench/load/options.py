"""Options that the modules which generate load have in common."""

from __future__ import annotations

from typing import Any

LOAD_SPEC: dict[str, dict[str, Any]] = {
    "stages": {"type": "list", "elements": "dict"},
    "locustfile": {"type": "path"},
    "request_timeout": {"type": "float", "default": 30},
}
