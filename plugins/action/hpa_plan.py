from __future__ import annotations

from typing import Any

from ..module_utils._ansible import Result
from ..plugin_utils._events import within_limit
from ..plugin_utils._playbook import PlaybookAction


class ActionModule(PlaybookAction):
    """Only an action sees the play's variables."""

    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.begin(task_vars)
        teardown = self.validate_argument_spec({"teardown": {"type": "bool", "default": False}})[1]["teardown"]
        result = self.guard(lambda: self._plan(teardown=teardown), doing=lambda: "reading the settings")
        return within_limit(result, self._task)

    def _plan(self, *, teardown: bool) -> Result:
        self.require("kubernetes")
        from ..module_utils._bench.plan import public
        from ..module_utils._bench.plan.plan import make_plan

        return {"changed": False, "plan": public.of_plan(make_plan(self, teardown=teardown), teardown=teardown)}
