"""The waiting options of `job` and `job_wait`. Standard library only."""

from __future__ import annotations

from typing import Any

_RULES = {
    "type": "list",
    "elements": "dict",
    "options": {
        "condition": {"type": "str"},
        "status": {"type": "str"},
        "reason": {"type": "str"},
        "field": {"type": "str"},
        "values": {"type": "list", "elements": "raw", "aliases": ["value"]},
    },
}

WAITING_SPEC: dict[str, dict[str, Any]] = {
    "success": _RULES,
    "failure": _RULES,
    "timeout": {"type": "float", "default": 600},
    "log_lines": {"type": "int", "default": 20},
}
