from __future__ import annotations

from ..modules.gke_cluster_info import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE
