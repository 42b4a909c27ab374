from __future__ import annotations

from ..modules.job import MODULE
from ..plugin_utils._definition import DefinitionAction


class ActionModule(DefinitionAction):
    module = MODULE
    generate_name = True
