"""Evicts given pods."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from .._errors import ScalebenchError
from .._kube.client import Client
from .._kube.resources import PODS, Selection
from .._task import Deadline
from . import namespaces
from .access import Access
from .options import Settings
from .pods import Pod, trim
from .report import PodReport, Report
from .run import Run
from .targets import PodName
from .view import NARROW_WATCHES

_GROUP = "pods"


def evict_pods(client: Client, pods: Iterable[PodName], settings: Settings, deadline: Deadline | None = None) -> Report:
    """An error's `details` hold `Report.result()`. `deadline` is for a caller that has begun to spend the timeout."""
    wanted = dict.fromkeys(pods)
    if not wanted:
        return Report()
    deadline = deadline or client.task.deadline(settings.timeout)
    unmet = set(wanted)

    def group_of(pod: Pod) -> str | None:
        names = unmet & {PodName(pod.namespace, pod.name), PodName(pod.namespace, pod.name, pod.uid)}
        unmet.difference_update(names)
        return _GROUP if names else None

    def report() -> Report:
        found = run.report()
        found.pods += [PodReport(each.namespace, each.name, each.uid, None, "gone") for each in absent]
        return found

    absent: list[PodName] = []
    run = Run(client, settings, deadline, _selections(wanted, settings, Access(client, deadline)), group_of)
    try:
        with run:
            run.survey()
            # A pod with a UID did exist, so its namespace was spelt right even if it has gone since.
            for namespace in sorted({each.namespace for each in unmet if not each.uid}):
                namespaces.require(client, namespace, deadline)
            absent += (each for each in wanted if each in unmet)
            unmet.clear()  # A pod that takes such a name from now on is a replacement.
            if client.task.check_mode:
                run.predict()
            else:
                run.work([_GROUP])
    except ScalebenchError as error:
        error.details |= report().result(diff=client.task.diff)
        raise
    return report()


def _selections(pods: Iterable[PodName], settings: Settings, access: Access) -> list[Selection]:
    """Never by label, since a pod that loses a label would seem to be gone."""
    names = defaultdict(set)
    for pod in pods:
        names[pod.namespace].add(pod.name)
    if len(names) > NARROW_WATCHES and access.may_watch(everywhere := Selection(PODS, trim=trim)):
        return [everywhere]
    return [
        Selection(
            PODS, namespace, each.pop() if len(each) == 1 and not settings.wait_for_replacements else None, trim=trim
        )
        for namespace, each in names.items()
    ]
