from __future__ import annotations

from ..modules.gpu_driver import MODULE
from ..plugin_utils._definition import DefinitionAction


class ActionModule(DefinitionAction):
    module = MODULE
