"""Reads a task's `src` or `template` on the controller, so that it reaches the module wherever that runs."""

from __future__ import annotations

from typing import Any, ClassVar

from ansible.template import trust_as_template

from ..module_utils._kube.documents import objects_in
from ..module_utils._values import boolean
from ..module_utils._yaml import read_bytes
from ._action import ControllerAction
from ._ansible_internals import find_file


class DefinitionAction(ControllerAction):
    """For a module with `definition`, `src` and `remote_src`, and perhaps `template`."""

    generate_name: ClassVar[bool] = False

    def arguments(self, args: dict[str, Any]) -> dict[str, Any]:
        sources = {"definition", "src", "template"} & self.module.argument_spec.keys()
        args = {key: value for key, value in args.items() if key not in sources or value not in (None, "")}
        given = sources & args.keys()
        if given == {"src"} and not boolean(args.get("remote_src") or False, "remote_src"):
            path = find_file(self, "files", str(args.pop("src")))
            args["definition"] = objects_in(read_bytes(path), path, generate_name=self.generate_name)
        elif given == {"template"}:
            path = find_file(self, "templates", str(args.pop("template")))
            origin = f"The output of {path}"
            args["definition"] = objects_in(self._render(path), origin, generate_name=self.generate_name)
        return args

    def _render(self, path: str) -> bytes:
        lookup = trust_as_template("lookup('ansible.builtin.template', scalebench_template)")
        text = self._templar.evaluate_expression(lookup, local_variables={"scalebench_template": path})
        return str(text or "").encode(errors="surrogateescape")
