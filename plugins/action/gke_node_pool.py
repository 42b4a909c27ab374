from __future__ import annotations

from ..modules.gke_node_pool import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
