from __future__ import annotations

import getpass
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from ansible.errors import AnsibleError
from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase

from ..module_utils._ansible import Result, missing
from ..module_utils._bench.plan.lock import claim_for
from ..module_utils._errors import HostError, InputError, ScalebenchError
from ..module_utils._local.host import check_can_start
from ..plugin_utils._action import plain, playbook_pid
from ..plugin_utils._events import within_limit

_SPEC = Path(__file__).parents[2] / "roles/hpa_bench/meta/argument_specs.yml"


class ActionModule(ActionBase):
    """Ansible checks a role's variables but does not convert them, nor notice an unknown one. This does both."""

    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> Result:
        super().run(tmp, task_vars)
        _, args = self.validate_argument_spec({"teardown": {"type": "bool", "default": False}})
        try:
            plan = self._plan(task_vars or {}, teardown=args["teardown"])
        except ScalebenchError as error:
            return {"failed": True, "msg": str(error)}
        return within_limit({"changed": False, "plan": plan}, self._task)

    def _plan(self, variables: dict[str, Any], *, teardown: bool) -> dict[str, Any]:
        if lacking := missing(("kubernetes", "locust", "plotly", "scipy")):
            raise HostError(missing_required_lib(", ".join(lacking)))
        from ..module_utils._bench.plan.answers import typed
        from ..module_utils._bench.plan.settings import PREFIX, check_names, make_plan

        spec = yaml.load(_SPEC.read_bytes(), yaml.CSafeLoader)["argument_specs"]["main"]["options"]
        check_names(variables, spec)
        given = plain(self._templar.template({name: variables[name] for name in spec if name in variables}))
        given = {name: typed(name, value, spec[name]) for name, value in given.items()}

        def convert(values: dict[str, Any]) -> dict[str, Any]:
            """Those settings, with their types, and with their defaults where they are unset."""
            checked = ArgumentSpecValidator(spec).validate(
                {PREFIX + name: value for name, value in values.items() if value not in (None, "")}
            )
            if checked.error_messages:
                raise InputError(" ".join(checked.error_messages))
            found = {name: checked.validated_parameters[PREFIX + name] for name in values}
            return found | {name: _without_unset(found[name]) for name in found.keys() & {"behavior", "tolerations"}}

        settings = convert({name.removeprefix(PREFIX): given.get(name) for name in spec})
        settings["owner"] = settings["owner"] or _user()
        if settings["build_context"]:
            settings["build_context"] = self._find(settings["build_context"], Path.is_dir) or settings["build_context"]
        plan = make_plan(
            settings,
            lambda name: self._find(name, Path.is_file),
            teardown=teardown,
            convert=convert,
            groups=variables["groups"],
        )
        if plan["google"] and not teardown:
            _check_cluster(plan["google"])
        if plan["provider"] == "local":
            password = self._play_context.become_pass or {"ansible_become_password", "ansible_become_pass"} & {
                *variables
            }
            check_can_start(become_possible=bool(password))
        if not (teardown or self._task.check_mode):
            claim_for(plan, playbook_pid())
        return plan

    def _find(self, name: str, is_there: Callable[[Path], bool]) -> str | None:
        """In the working directory, else where Ansible looks: beside the playbook and in its files folder."""
        path = Path(name).expanduser()
        if not is_there(path):
            try:
                path = Path(self._find_needle("files", name))
            except AnsibleError:
                return None
        return str(path.absolute()) if is_there(path) else None


def _check_cluster(google: dict[str, Any]) -> None:
    """By gke_cluster's own rules, so that nothing is built for a cluster that it would refuse."""
    from ..modules.gke_cluster import MODULE

    if lacking := missing(MODULE.requires):
        raise HostError(missing_required_lib(", ".join(lacking)))
    from ..module_utils._google.gke.cluster_spec import cluster_from

    params = google["options"] | {key: google[key] for key in ("name", "location", "autopilot")}
    checked = ArgumentSpecValidator(MODULE.argument_spec, **MODULE.rules).validate(params)
    if checked.error_messages:
        raise InputError(f"hpa_bench_gke_options: {' '.join(checked.error_messages)}")
    cluster_from(checked.validated_parameters)


def _without_unset(value: Any) -> Any:
    """The validator gives every nested option that was left out as None."""
    if isinstance(value, dict):
        return {key: _without_unset(each) for key, each in value.items() if each is not None}
    return [_without_unset(each) for each in value] if isinstance(value, list) else value


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
