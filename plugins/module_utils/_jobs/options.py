"""The waiting options of `job` and `job_wait`. Standard library only."""

from __future__ import annotations

from typing import Any

from .._options import DURATION

WAITING_SPEC: dict[str, dict[str, Any]] = {
    "success": {"type": "raw"},
    "failure": {"type": "raw"},
    "timeout": {**DURATION, "default": 600},
    "log_lines": {"type": "int", "default": 20},
    "attempt_logs": {"type": "bool", "default": False},
}
