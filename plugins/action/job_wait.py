from __future__ import annotations

from ..modules.job_wait import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
