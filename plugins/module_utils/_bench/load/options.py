"""Options that the modules which generate load have in common."""

from __future__ import annotations

from typing import Any

from ..._options import DURATION
from ..model.setting import options_of
from ..model.traffic import TrafficSettings

LOAD_SPEC: dict[str, dict[str, Any]] = {
    "stages": {"type": "list", "elements": "dict"},
    **options_of(TrafficSettings),
    "locustfile": {"type": "path"},
    "request_timeout": {**DURATION, "default": 30},
}
