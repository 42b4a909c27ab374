from __future__ import annotations

import contextlib
import os
from typing import Any

from ..module_utils._ansible import Result
from ..module_utils._task import Task
from ..plugin_utils._ansible_internals import hidden
from ..plugin_utils._events import within_limit
from ..plugin_utils._playbook import PlaybookAction

# Ansible loads this file once, and forks for each task. What is imported here, no task has to import again.
# If a library is missing, the step says so.
with contextlib.suppress(ImportError):
    from ..module_utils._bench.steps import registry  # noqa: F401


class ActionModule(PlaybookAction):
    """Runs one step of a role in the controller. A failed step shows its message, and no module's whole result."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        self.begin(task_vars)
        name = self.validate_argument_spec({"name": {"type": "str", "required": True}})[1]["name"]
        on_failure: Result = {}
        result = self.guard(lambda: self._run_step(name, on_failure), doing=lambda: f"at the role's step {name}")
        if result.get("failed"):
            result = on_failure | result
        result["changed"] = self.changed
        if self.diffs:
            result["diff"] = self.diffs
        return hidden(result) if result.pop("secret", False) else within_limit(result, self._task)

    def _run_step(self, name: str, on_failure: Result) -> Result:
        self.require("kubernetes")
        from ..module_utils._bench.steps.context import Context
        from ..module_utils._bench.steps.registry import STEPS

        task = Task(check_mode=self.check_mode, show=self._show, cancelled=lambda: os.getppid() != self.pid)
        return STEPS[name](Context(self, task, on_failure))
