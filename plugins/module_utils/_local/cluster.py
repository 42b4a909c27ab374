"""Present and absent: look at what there is, decide what differs, then act."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from ipaddress import IPv4Network
from pathlib import Path
from typing import Any

from .._errors import HostError, InputError, ScalebenchError
from .._eviction.drain import drain_nodes
from .._eviction.options import DrainSettings
from .._kube.resources import NODES
from .._task import Task
from . import archives, cgroups, host, image_store, network, programs
from .addresses import Addresses
from .archives import Archive
from .autoscaler import launch
from .control_plane import API_PORT
from .image_build import PAUSE, WORKLOAD
from .machine import Machine
from .node_servers import node_name
from .programs import Programs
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
    cache: Path = Path()
    seconds: dict[str, float] = field(default_factory=dict)


def _running(site: Site) -> Record | None:
    """The record of a cluster that finished starting and whose control plane is still there."""
    record = site.record()
    return record if record and site.machine("hub").find_init() and network.has_link(site.link) else None


def _settings(site: Site, defaults: Mapping[str, Any], named: Mapping[str, Any]) -> Settings:
    """What the call does not name stays as the running cluster has it."""
    record = _running(site)
    return replace(record.settings, **named) if record else Settings(**{**defaults, **named})


def _shown(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in asdict(settings).items() if name not in ("cache", "nodes", "images")}


def _describe(site: Site) -> dict[str, Any]:
    """Without the nodes that the autoscaler has added, which are no setting."""
    if not (record := _running(site)):
        return {"state": "broken" if site.private.exists() or site.cgroup.directories() else "absent"}
    nodes = [site.machine(node_name(number)) for number in range(1, record.nodes + 1)]
    nodes = [node for node in nodes if node.is_up()]
    held = [set(image_store.sources(node).items()) for node in nodes] or [set()]
    images = {name: digest for name, digest in sorted(set.intersection(*held)) if name not in (PAUSE, WORKLOAD)}
    return {
        "state": "present",
        "nodes": [node.name for node in nodes],
        "images": images if nodes else {name: each.digest for each in record.images for name in each.names},
        **_shown(record.settings),
        "route_out": bool(site.uplink.processes()),
        "max_nodes": record.max_nodes if site.autoscaler.processes() else 0,
    }


def _plan(site: Site, settings: Settings, images: Sequence[Archive]) -> Outcome:
    before, record = _describe(site), _running(site)
    if record and not (record.cache == str(settings.cache) and site.machine("hub").sees(settings.cache)):
        raise InputError(
            f"The cluster {site.name} runs from the cache_dir {record.cache}, which can be neither changed nor deleted "
            "while it runs. Remove the cluster first with state: absent."
        )
    after = {
        "state": "present",
        "nodes": [node_name(number) for number in range(1, settings.nodes + 1)],
        "images": before.get("images", {}) | {name: each.digest for each in images for name in each.names},
        **_shown(settings),
    }
    changed = before != after or bool(_surplus(site, settings))
    server = _server(record) if record else None
    return Outcome(before, after, changed, created=not record, server=server, cache=settings.cache)


def _surplus(site: Site, settings: Settings) -> list[Machine]:
    """The nodes that are no longer wanted, and those that a killed call added."""
    nodes = (site.machine(node_name(number)) for number in range(settings.most_nodes + 1, MOST_NODES + 1))
    return [node for node in nodes if node.directory.exists()]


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
def present(site: Site, defaults: Mapping[str, Any], named: Mapping[str, Any], task: Task, timeout: float) -> Outcome:
    """Both mappings hold fields of `Settings`. The `defaults` are for a new cluster."""
    waiter = Waiter(task, timeout)
    if not site.directory.parent.is_dir():
        raise InputError(f"state_dir {site.directory.parent} is not a directory.")
    site.check_is_ours()
    settings = _settings(site, defaults, named)
    images = archives.read_all(settings.images)
    for archive in images:
        if taken := archive.names.keys() & {PAUSE, WORKLOAD}:
            raise InputError(f"{archive.path} holds {taken.pop()}, which is the name of the cluster's own image.")
    cgroups.check()
    programs.check(settings.route_out)
    plan = _plan(site, settings, images)
    if task.check_mode:
        return plan

    with site.locked(waiter):
        settings = _settings(site, defaults, named)  # The call before us may have changed them.
        began = task.clock.now()
        # Under the lock, so that a removal waits for a cancelled call that is still installing, and is the last word.
        try:
            installed = programs.install(settings.cache, settings.route_out, waiter)
        except ScalebenchError:
            if not _running(site):
                site.remove(_cleanup_waiter(task))
            raise
        seconds = {"install": task.clock.now() - began}
        outcome = _bring_to(site, settings, images, installed, waiter)
    return replace(outcome, seconds=seconds | outcome.seconds)


def _bring_to(site: Site, settings: Settings, images: list[Archive], installed: Programs, waiter: Waiter) -> Outcome:
    clock = waiter.task.clock
    began, plan, found = clock.now(), _plan(site, settings, images), _running(site)
    numbers = list(range(1, settings.nodes + 1))
    if found and plan.changed:
        # A change also reaches the nodes that the autoscaler has added, so it must leave them alone meanwhile.
        site.autoscaler.remove(waiter)
        added = range(settings.nodes + 1, settings.most_nodes + 1)
        numbers += [number for number in added if site.machine(node_name(number)).runs("kubelet")]
    startup = Startup(site, settings, installed, waiter, numbers)
    with ExitStack() as on_failure:
        on_failure.callback(_undo, startup, found, plan.before.get("route_out", False))
        if found:
            _remove_nodes(site, _surplus(site, settings), waiter)
        else:
            site.clear(waiter)
        images = [*image_store.still_current(found.images if found else (), images), *images]
        addresses = startup.run(found, images)
        seconds = {"create": clock.now() - began}
        startup.wait_ready()
        record = Record.of(settings, str(addresses.block), image_store.keep_copies(images, site.private / "images"))
        _ensure_autoscaler(site, record, waiter)
        seconds["ready"] = clock.now() - began
        site.save(record)
        on_failure.pop_all()
    image_store.drop_other_copies(record.images, site.private / "images")
    return replace(plan, changed=plan.changed or startup.changed, server=_server(record), seconds=seconds)


def _ensure_autoscaler(site: Site, record: Record, waiter: Waiter) -> None:
    if record.max_nodes and not site.autoscaler.processes():
        launch.start(site, record, waiter)


def _remove_nodes(site: Site, nodes: Sequence[Machine], waiter: Waiter) -> None:
    """Those that work are drained first, within their pods' disruption budgets."""
    client = site.client(waiter.task)
    running = (node.name for node in nodes if node.runs("kubelet"))
    if working := [name for name in running if client.get(NODES.path(name=name), waiter.deadline)]:
        timeout = max(int(waiter.deadline.remaining), 1)
        settings = DrainSettings(timeout=timeout, force=True, delete_emptydir_data=True, uncordon_on_failure=True)
        try:
            drain_nodes(client, working, settings)
        except ScalebenchError as error:  # Its details are the results of the module `drain`.
            raise ScalebenchError(
                f"Could not drain {', '.join(working)}, so no node was removed. "
                f"For more options, run the module drain first. It says: {error}"
            ) from error
    for node in nodes:
        site.remove_node(node.name, waiter)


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
        startup.site.autoscaler.remove(waiter)
        new = [node for number, node in startup.nodes.items() if number > found.nodes and node.name in startup.booted]
        for node in new:  # All of them, before the API server is needed.
            node.remove(waiter)
        for node in new:
            startup.site.remove_node(node.name, waiter)
        _ensure_autoscaler(startup.site, found, waiter)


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
