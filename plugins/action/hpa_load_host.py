from __future__ import annotations

import re
import shlex
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils._ansible import Result
from ..module_utils._errors import HostError

_OLDEST = (3, 11)
_ASK = "import sys; print('Python %d.%d' % sys.version_info[:2])"


class ActionModule(ActionBase):
    """Only an action has the connection as Ansible has set it up. No module runs, so the host gets no file."""

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        _, args = self.validate_argument_spec({"python": {"type": "str"}})
        variables = task_vars or {}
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
        done = self._low_level_execute_command(shlex.join([python, "-c", _ASK]), sudoable=False)
        found = re.search(r"Python (\d+)\.(\d+)", done["stdout"])
        if not found or (int(found[1]), int(found[2])) < _OLDEST:
            seen = f"is {found[0]}" if found else f"does not run ({done['stderr'].strip()[-200:]})"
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
        words = [word.decode() for word in connection._build_command(program, "ssh")]
        options = [word for word in words[words.index(program) + 1 :] if not re.fullmatch("-v+", word)]
        return [program, *options, "-T", "-o", "BatchMode=yes", "--", connection.host]
