"""Makes plans without Ansible."""

import importlib
from pathlib import Path

import jinja2
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import public
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError


class Play:
    """A play with these variables, whose files are in the working directory."""

    has_become_password = on_controller = True
    groups = {"all": ["east", "west"], "clients": ["east", "west"], "empty": []}  # noqa: RUF012

    def __init__(self, variables=None, **settings):
        self.variables = (variables or {}) | {f"hpa_bench_{name}": value for name, value in settings.items()}

    def variable_names(self):
        return self.variables.keys()

    def variable(self, name, others=None):
        return self.variables.get(name)

    def find(self, path, kind):
        is_there = Path(path).is_file() if kind == "file" else Path(path).is_dir()
        return str(Path(path).absolute()) if is_there else None

    def render(self, path, variables):
        return (
            jinja2.Environment(loader=jinja2.FileSystemLoader(Path(path).parent))
            .get_template(Path(path).name)
            .render(self.variables | variables)
        )

    def require(self, *libraries):
        pass

    def validate(self, module, options, what):
        found = importlib.import_module(f"ansible_collections.scalebench.kube.plugins.modules.{module}").MODULE
        checked = ArgumentSpecValidator(found.argument_spec, **found.rules).validate(options)
        if checked.error_messages:
            raise InputError(f"{what}: {' '.join(checked.error_messages)}")
        return checked.validated_parameters


def plan(**settings):
    """As hpa_plan returns it."""
    return public.of_plan(make_plan(Play(**settings)))
