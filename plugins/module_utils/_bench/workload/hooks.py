"""Helm's hooks: which of them an installation runs, and in what order."""

from __future__ import annotations

from ..._errors import InputError
from ..._kube.resources import Object, dig, title

_PRE_INSTALL, _POST_INSTALL = "pre-install", "post-install"


def is_installed(obj: Object) -> bool:
    """False for a hook that is only for a test, an upgrade, a rollback or a deletion."""
    events = _events(obj)
    return not events or _PRE_INSTALL in events or _POST_INSTALL in events


def runs_to_completion(obj: Object) -> bool:
    return obj["kind"] == "Job" and bool(_events(obj) & {_PRE_INSTALL, _POST_INSTALL})


def phase(obj: Object) -> tuple[int, int, bool]:
    """Sorts the objects as Helm installs them: CRDs, the pre-install hooks by weight, the rest, the post-install hooks.

    Among hooks of one weight a Job comes last, since it may need the others.
    """
    events = _events(obj)
    if obj["kind"] == "CustomResourceDefinition":
        return 0, 0, False
    if _PRE_INSTALL in events:
        return 1, _weight(obj), runs_to_completion(obj)
    if _POST_INSTALL in events:
        return 3, _weight(obj), runs_to_completion(obj)
    return 2, 0, False


def _events(obj: Object) -> set[str]:
    listed = str(dig(obj, "metadata", "annotations", "helm.sh/hook", default=""))
    return {event.strip().lower() for event in listed.split(",") if event.strip()}


def _weight(obj: Object) -> int:
    weight = dig(obj, "metadata", "annotations", "helm.sh/hook-weight", default=0)
    try:
        return int(weight)
    except ValueError:
        raise InputError(f"The hook weight of {title(obj)} must be a whole number, not {weight!r}.") from None
