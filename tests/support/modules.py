"""Calls a module as its action plugin does, without Ansible's start-up."""

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator


def call(module, *, check_mode=False, diff=False, show=lambda line: None, **args):
    checked = ArgumentSpecValidator(module.argument_spec, **module.rules).validate(args)
    assert checked.error_messages == []
    result = module.call(
        checked.validated_parameters, check_mode=check_mode, diff=diff, show=show, verbosity=3, named=args
    )
    assert "traceback" not in result, result["traceback"]  # A bug must not pass for the failure that a test expects.
    return result
