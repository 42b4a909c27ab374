from __future__ import annotations

from typing import Any

from ..modules.image_build import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        """On the controller, a relative `src` is looked for as `copy` would."""
        if args.get("src") and self._connection.transport == "local":
            args["src"] = self._find_needle("files", args["src"])
        return args
