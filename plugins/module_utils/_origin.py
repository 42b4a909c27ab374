"""Makes a path name the same file in a module that runs apart on the controller as in one that runs inside it.

Under `async` or `become`, Ansible starts a module in the playbook's folder, and perhaps with another user's home. So
the action passes on the working directory and the home of ansible-playbook, and the module takes them up. On any other
host nothing is passed on. Standard library only.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ._options import Params, Spec, refuse_relative_paths

_DIRECTORY = "SCALEBENCH_CONTROLLER_DIRECTORY"
_HOME = "SCALEBENCH_CONTROLLER_HOME"


def origin_variables() -> dict[str, str]:
    """What the action adds to the module's environment."""
    variables = {_HOME: os.path.expanduser("~")}  # noqa: PTH111 - Path raises for a user without a home
    with contextlib.suppress(FileNotFoundError):  # The working directory was deleted.
        variables[_DIRECTORY] = str(Path.cwd())
    return variables


@contextlib.contextmanager
def controllers_home() -> Iterator[None]:
    """`~` is the controller's home within this block. Outside it, tools keep their caches in the user's own."""
    own = os.environ.get("HOME")
    if _HOME in os.environ:
        os.environ["HOME"] = os.environ[_HOME]
    try:
        yield
    finally:
        if own is None:
            os.environ.pop("HOME", None)
        else:
            os.environ["HOME"] = own


def enter_controllers_directory(spec: Spec, params: Params) -> None:
    """A user who may not enter it can still work with absolute paths."""
    directory = os.environ.get(_DIRECTORY)
    if directory is None:
        return
    try:
        os.chdir(directory)
    except OSError as error:
        why = f"the task's user cannot enter the working directory {directory}: {error.strerror}"
        refuse_relative_paths(spec, params, why)
