"""Records who used the CPU of this machine, which the load generator and a local cluster share with all else on it."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from ..._local.cgroups import Cgroup
from ..._local.site import cgroup_serving
from ..._task import Clock
from ..model.lines import HostLine

_EVERY_SECONDS = 1
_MACHINE_PRESSURE = Path("/proc/pressure/cpu")


class CpuTimes(NamedTuple):
    """Seconds, summed over the cores that this process may use."""

    user: float
    niced: float
    system: float  # The kernel does not say for whom.
    stolen: float
    idle: float
    own: float  # Of the benchmark: this process, the generator, and a local cluster with its pods.


def shares(used: CpuTimes) -> tuple[float, float]:
    """The `other` and `spare` of a host line. Work that was started with nice yields its CPU, so that is spare."""
    total = used.user + used.niced + used.system + used.stolen + used.idle
    in_programs = used.user + used.niced
    niced = used.niced + (used.system * used.niced / in_programs if in_programs else 0)
    other = max(in_programs + used.system - niced - used.own, 0) + used.stolen
    return round(other / total, 2), round((used.idle + niced) / total, 2)


class _Reading(NamedTuple):
    at: float
    times: CpuTimes
    waited_s: float | None


class HostCpu:
    """Make it once the generator has started. `server` is the API server's URL, which tells a local cluster."""

    def __init__(self, server: str, clock: Clock) -> None:
        self._clock = clock
        self._last: _Reading | None = None
        if sys.platform != "linux":
            return
        self._cluster: Cgroup | None = cgroup_serving(urlsplit(server).hostname or "")
        this = psutil.Process()
        self._processes = dict.fromkeys([this, *this.children(recursive=True)], 0.0)  # With the CPU that each has used.
        self._last = self._read()

    def lines(self) -> list[HostLine]:
        """A line for the time since the last, if that is a second or more."""
        before = self._last
        if before is None or self._clock.now() - before.at < _EVERY_SECONDS:
            return []
        now = self._last = self._read()
        used = CpuTimes(*(after - earlier for after, earlier in zip(now.times, before.times, strict=True)))
        if not (used.user or used.niced or used.idle):  # Some sandboxes count nothing.
            return []
        seconds = now.at - before.at
        other, spare = shares(used)
        pressure = None
        if now.waited_s is not None and before.waited_s is not None:
            pressure = round((now.waited_s - before.waited_s) / seconds, 2)
        return [
            HostLine(
                type="host",
                at=round(now.at, 4),
                seconds=round(seconds, 4),
                local_cluster=self._cluster is not None,
                other=other,
                spare=spare,
                pressure=pressure,
            )
        ]

    def _read(self) -> _Reading:
        allowed = os.sched_getaffinity(0)
        cores = [core for number, core in enumerate(psutil.cpu_times(percpu=True)) if number in allowed]
        times = CpuTimes(
            user=sum(core.user for core in cores),
            niced=sum(core.nice for core in cores),
            system=sum(core.system + core.irq + core.softirq for core in cores),
            stolen=sum(core.steal for core in cores),
            idle=sum(core.idle + core.iowait for core in cores),
            own=self._own_seconds(),
        )
        return _Reading(self._clock.now(), times, self._waited_seconds())

    def _own_seconds(self) -> float:
        for process in self._processes:
            with contextlib.suppress(psutil.Error):  # It has ended, and keeps its last count.
                times = process.cpu_times()
                self._processes[process] = times.user + times.system
        return sum(self._processes.values()) + (self._cluster.cpu_seconds() if self._cluster else 0)

    def _waited_seconds(self) -> float | None:
        """From the kernel's pressure figures. Only cgroup v2 has them for the cluster, and a kernel may have none."""
        files = [directory / "cpu.pressure" for directory in self._cluster.directories()] if self._cluster else []
        for path in (*files, _MACHINE_PRESSURE):
            with contextlib.suppress(OSError):
                if found := re.match(r"some .* total=(\d+)", path.read_text()):
                    return int(found[1]) / 1e6
        return None
