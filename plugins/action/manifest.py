from __future__ import annotations

from ..modules.manifest import MODULE
from ..plugin_utils._definition import DefinitionAction


class ActionModule(DefinitionAction):
    module = MODULE
