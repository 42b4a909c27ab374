from __future__ import annotations

from ..modules.gke_preflight import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
