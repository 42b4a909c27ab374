"""Options that the modules which generate load have in common."""

from __future__ import annotations

from typing import Any

from ..._options import DURATION

LOAD_SPEC: dict[str, dict[str, Any]] = {
    "stages": {"type": "list", "elements": "dict"},
    "locustfile": {"type": "path"},
    "request_timeout": {**DURATION, "default": 30},
}
