"""Present and absent: look at what there is, decide what differs, then act."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from ipaddress import IPv4Network
from typing import Any

from .._errors import HostError, InputError, ScalebenchError
from .._task import Task
from . import archives, cgroups, host, image_store, network, programs
from .addresses import Addresses
from .archives import Archive
from .control_plane import API_PORT
from .image_build import PAUSE, WORKLOAD
from .node_servers import node_name
from .settings import MOST_NODES, Settings
from .site import Record, Site
from .startup import Startup
from .wait import Waiter

_CLEANUP_SECONDS = 120


@dataclass(frozen=True)
class Outcome:
    before: dict[str, Any]
    after: dict[str, Any]
    changed: bool
    created: bool = False
    server: str | None = None
    seconds: dict[str, float] = field(default_factory=dict)


def _running(site: Site) -> Record | None:
    """The record of a cluster that finished starting and whose control plane is still there."""
    record = site.record()
    return record if record and site.machine("hub").find_init() and network.has_link(site.link) else None


def _describe(site: Site) -> dict[str, Any]:
    if not (record := _running(site)):
        return {"state": "broken" if site.private.exists() or site.cgroup.directories() else "absent"}
    nodes = [site.machine(node_name(number)) for number in range(1, record.nodes + 1)]
    nodes = [node for node in nodes if node.is_up()]
    held = [set(image_store.sources(node).items()) for node in nodes] or [set()]
    return {
        "state": "present",
        "nodes": [node.name for node in nodes],
        "images": {name: digest for name, digest in sorted(set.intersection(*held)) if name not in (PAUSE, WORKLOAD)},
        "route_out": bool(site.uplink.processes()),
        "metrics_resolution": record.metrics_resolution,
        "hpa_sync_period": record.hpa_sync_period,
    }


def _plan(site: Site, settings: Settings, images: Sequence[Archive]) -> Outcome:
    before, record = _describe(site), _running(site)
    if record and settings.nodes < record.nodes:
        raise InputError(
            f"The cluster {site.name} has {record.nodes} nodes, and nodes can only be added. "
            f"Ask for {record.nodes} or more, or remove the cluster first with state: absent."
        )
    if record and not (record.cache == str(settings.cache) and site.machine("hub").sees(settings.cache)):
        raise InputError(
            f"The cluster {site.name} runs from the cache_dir {record.cache}, which can be neither changed nor deleted "
            "while it runs. Remove the cluster first with state: absent."
        )
    after = {
        "state": "present",
        "nodes": [node_name(number) for number in range(1, settings.nodes + 1)],
        "images": before.get("images", {}) | {name: each.digest for each in images for name in each.names},
        "route_out": settings.route_out,
        "metrics_resolution": settings.metrics_resolution,
        "hpa_sync_period": settings.hpa_sync_period,
    }
    return Outcome(before, after, before != after, created=not record, server=_server(record) if record else None)


def _server(record: Record) -> str:
    return f"https://{Addresses(IPv4Network(record.block)).hub}:{API_PORT}"


@contextmanager
def _on_the_host() -> Iterator[None]:
    """Files get the modes that we expect, and a full disk or a refused call is an error for the user."""
    umask = os.umask(0o022)
    try:
        yield
    except OSError as error:
        raise HostError(f"The host refused a step of local_cluster: {error}") from error
    finally:
        os.umask(umask)


@_on_the_host()
def present(site: Site, settings: Settings, task: Task, timeout: float) -> Outcome:
    waiter = Waiter(task, timeout)
    if not site.directory.parent.is_dir():
        raise InputError(f"state_dir {site.directory.parent} is not a directory.")
    site.check_is_ours()
    images = archives.read_all(settings.images)
    for archive in images:
        if taken := archive.names.keys() & {PAUSE, WORKLOAD}:
            raise InputError(f"{archive.path} holds {taken.pop()}, which is the name of the cluster's own image.")
    cgroups.check()
    programs.check(settings.route_out)
    plan = _plan(site, settings, images)
    if task.check_mode:
        return plan

    with site.locked(waiter), ExitStack() as on_failure:
        began = task.clock.now()
        # Under the lock, so that a removal waits for a cancelled call that is still installing, and is the last word.
        try:
            installed = programs.install(settings.cache, settings.route_out, waiter)
        except ScalebenchError:
            if not _running(site):
                site.remove(_cleanup_waiter(task))
            raise
        seconds = {"install": task.clock.now() - began}
        began = task.clock.now()
        plan, found = _plan(site, settings, images), _running(site)
        startup = Startup(site, settings, installed, waiter)
        on_failure.callback(_undo, startup, found, plan.before.get("route_out", False))
        if found:
            _drop_unfinished_nodes(startup, found, waiter, spare=settings.nodes)
        else:
            site.clear(waiter)
        record = startup.run(found, plan.before.get("nodes", ()), images)
        seconds["create"] = task.clock.now() - began
        startup.wait_ready()
        seconds["ready"] = task.clock.now() - began
        site.save(record)
        on_failure.pop_all()
    return replace(plan, changed=plan.changed or startup.changed, server=_server(record), seconds=seconds)


def _drop_unfinished_nodes(startup: Startup, found: Record, waiter: Waiter, spare: int = 0) -> None:
    """Remove what a failed or killed call added. The first `spare` are about to be made anew anyway."""
    nodes = [startup.site.machine(node_name(number)) for number in range(max(found.nodes, spare) + 1, MOST_NODES + 1)]
    unfinished = [node for node in nodes if node.directory.exists()]
    for node in unfinished:
        node.remove(waiter)
    for node in unfinished:
        startup.forget_node(node.name, waiter)
        startup.changed = True


def _cleanup_waiter(task: Task) -> Waiter:
    """With a deadline of its own, and also when the playbook was cancelled."""
    return Waiter(replace(task, cancelled=lambda: False), _CLEANUP_SECONDS)


def _undo(startup: Startup, found: Record | None, had_route_out: bool) -> None:
    waiter = _cleanup_waiter(startup.waiter.task)
    if not found:
        startup.site.remove(waiter)
        return
    if not had_route_out:
        startup.site.uplink.remove(waiter)
    with suppress(ScalebenchError):  # The API server may be what failed, and the first error is the one to report.
        _drop_unfinished_nodes(startup, found, waiter)


@_on_the_host()
def absent(site: Site, task: Task, timeout: float) -> Outcome:
    waiter, gone = Waiter(task, timeout), {"state": "absent"}
    if not site.exists():
        return Outcome(gone, gone, changed=False, seconds={"delete": 0})
    host.require_root()
    site.check_is_ours()
    before = _describe(site)
    if not task.check_mode:
        with site.locked(waiter) if site.directory.parent.is_dir() else nullcontext():
            site.remove(waiter)
    return Outcome(before, gone, changed=True, seconds={"delete": waiter.deadline.elapsed})
