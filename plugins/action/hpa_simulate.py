from __future__ import annotations

from ..modules.hpa_simulate import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
