from __future__ import annotations

from typing import Any

from ..modules.image_build import MODULE
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._ansible_internals import find_file


class ActionModule(ControllerAction):
    module = MODULE

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        """On the controller, a relative `src` is looked for as `copy` would."""
        if args.get("src") and self._connection.transport == "local":
            args["src"] = find_file(self, "files", str(args["src"]))
        return args
