"""Calls a module as its action plugin does, without Ansible's start-up."""

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator


def call(module, *, check_mode=False, diff=False, show=lambda line: None, **args):
    checked = ArgumentSpecValidator(module.argument_spec, **module.rules).validate(args)
    assert checked.error_messages == []
    return module.call(checked.validated_parameters, check_mode=check_mode, diff=diff, show=show)
