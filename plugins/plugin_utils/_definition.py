"""Reads a task's `src` or `template` on the controller, so that it reaches the module wherever that runs."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.template import trust_as_template

from ..module_utils._errors import InputError
from ..module_utils._kube.documents import objects_in
from ..module_utils._yaml import read_bytes
from ._action import ControllerAction


class DefinitionAction(ControllerAction):
    """For a module with `definition`, `src` and `remote_src`, and perhaps `template`."""

    generate_name: ClassVar[bool] = False

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        sources = {"definition", "src", "template"} & self.module.argument_spec.keys()
        args = {key: value for key, value in args.items() if key not in sources or value not in (None, "")}
        given = sources & args.keys()
        try:
            if given == {"src"} and not boolean(args.get("remote_src", False)):
                path = self._find_needle("files", args.pop("src"))
                args["definition"] = objects_in(read_bytes(path), path, generate_name=self.generate_name)
            elif given == {"template"}:
                path = self._find_needle("templates", args.pop("template"))
                origin = f"The output of {path}"
                args["definition"] = objects_in(self._render(path), origin, generate_name=self.generate_name)
        except InputError as error:
            raise AnsibleActionFail(str(error)) from None
        return args

    def _render(self, path: str) -> bytes:
        lookup = trust_as_template("lookup('ansible.builtin.template', scalebench_template)")
        text = self._templar.evaluate_expression(lookup, local_variables={"scalebench_template": path})
        return str(text or "").encode(errors="surrogateescape")
