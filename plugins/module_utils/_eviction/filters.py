"""Which pods are left alone, and which may not be removed without an option that says so."""

from __future__ import annotations

from typing import Literal, NamedTuple

from .options import DrainSettings, Settings
from .pods import Pod

_RETURNS = 3


class Objection(NamedTuple):
    outcome: Literal["skipped", "failed"]
    reason: str
    warn: bool = False


def objection(pod: Pod, settings: Settings, generation: int = 0) -> Objection | None:
    """kubectl's filters, which hold for a drain: `evict` is told its pods one by one.

    `generation` counts the pod's predecessors that this drain has removed from the same node.
    """
    if pod.mirror:
        return Objection("skipped", "a static pod, which only its kubelet can remove")
    if not isinstance(settings, DrainSettings):
        return None
    if generation >= _RETURNS:
        reason = f"{pod.owner} put a pod back on the node {generation} times"
        if pod.tolerates_cordon:
            return Objection("skipped", f"{reason}, since its pods tolerate the cordon", warn=True)
        return Objection("failed", f"{reason}; see whether it sets nodeName, or the node was uncordoned")
    if pod.finished:
        return None
    if pod.daemon:
        if settings.ignore_daemonsets:
            return Objection("skipped", "belongs to a DaemonSet")
        return Objection("failed", "belongs to a DaemonSet; set ignore_daemonsets to leave it there")
    if pod.terminating:
        return None
    return _needs_consent(pod, settings)


def _needs_consent(pod: Pod, settings: DrainSettings) -> Objection | None:
    """The objection to a pod whose removal loses something for good, unless an option allows that."""
    reasons = []
    if pod.owner is None and not settings.force:
        reasons.append("has no controller to replace it; set force to remove it")
    if pod.empty_dir and not settings.delete_emptydir_data:
        reasons.append("has an emptyDir volume; set delete_emptydir_data to lose its data")
    return Objection("failed", ", and ".join(reasons)) if reasons else None
