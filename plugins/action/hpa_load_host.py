from __future__ import annotations

import re
import shlex
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._ansible import Result
from ..module_utils._errors import HostError
from ..plugin_utils._action import InController
from ..plugin_utils._ansible_internals import run_on_host, ssh_command

_OLDEST = (3, 11)
_ASK = "import sys; print('Python %d.%d' % sys.version_info[:2])"


class ActionModule(InController):
    """Only an action has the connection as Ansible has set it up. No module runs, so the host gets no file."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        return self.guard(
            lambda: self._describe(task_vars or {}), doing=lambda: "checking the host that is to send load"
        )

    def _describe(self, variables: dict[str, Any]) -> Result:
        _, args = self.validate_argument_spec({"python": {"type": "str"}})
        name = self._task.delegate_to or variables["inventory_hostname"]
        # The host's own, since a play for localhost sets this variable for all that it delegates to.
        own = variables["hostvars"].get(name) or {}
        python = args["python"] or own.get("ansible_python_interpreter") or "auto"
        python = "python3" if python.startswith("auto") else python
        try:
            self._check_python(python)
            return {"changed": False, "host": {"name": name, "ssh": self._ssh(), "python": python}}
        except (HostError, AnsibleError) as error:  # Unreachable, the delegating host would run no cleanup.
            return {"failed": True, "msg": f"{name} cannot send load. {str(error).strip()}"}

    def _check_python(self, python: str) -> None:
        if self._connection.transport not in ("ssh", "local"):
            raise HostError(f"Its connection is {self._connection.transport}, and load needs ssh.")
        output, errors = run_on_host(self, shlex.join([python, "-c", _ASK]))
        found = re.search(r"Python (\d+)\.(\d+)", output)
        if not found or (int(found[1]), int(found[2])) < _OLDEST:
            seen = f"is {found[0]}" if found else f"does not run ({errors.strip()[-200:]})"
            raise HostError(
                f"Its {python} {seen}, and Locust needs {_OLDEST[0]}.{_OLDEST[1]} or newer. "
                "Name another in the host's ansible_python_interpreter."
            )

    def _ssh(self) -> list[str]:
        """A password is not in it: the command joins the connection that Ansible has just made and keeps a while."""
        connection = self._connection
        if connection.transport == "local":
            return []
        program = connection.get_option("ssh_executable")
        words = ssh_command(connection, program)
        options = [word for word in words[words.index(program) + 1 :] if not re.fullmatch("-v+", word)]
        return [program, *options, "-T", "-o", "BatchMode=yes", "--", connection.host]
