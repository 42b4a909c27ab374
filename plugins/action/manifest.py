from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean

from ..module_utils._errors import InputError
from ..module_utils._kube.documents import objects_in
from ..module_utils._yaml import read_bytes
from ..modules.manifest import MODULE
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    module = MODULE

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        """Read `src` on the controller, so that it reaches the module wherever that runs."""
        if args.get("src") and "definition" not in args and not boolean(args.get("remote_src", False)):
            path = self._find_needle("files", args.pop("src"))
            try:
                args["definition"] = objects_in(read_bytes(path), path)
            except InputError as error:
                raise AnsibleActionFail(str(error)) from None
        return args
