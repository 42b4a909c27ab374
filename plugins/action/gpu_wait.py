from __future__ import annotations

from ..modules.gpu_wait import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
