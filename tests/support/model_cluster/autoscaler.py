"""metrics-server and the HPA controller, by the rules of Kubernetes 1.34 for one metric of CPU."""

import math
from typing import NamedTuple

from .scenario import REQUEST_CORES, TOLERANCE

_CPU_INITIALIZATION_SECONDS = 300
_POLICY_SECONDS = 15


class Metric(NamedTuple):
    start: float
    end: float
    cores: float


class Sync(NamedTuple):
    at: float
    ratio: float | None  # Of the reading to the target.
    proposal: int | None
    saw_from: float = -math.inf  # The time that its reading is of.
    saw_until: float = -math.inf


def scrape(pod, resolution):
    """A rate is the difference of the last two distinct readings. A container's start counts as one."""
    if not pod.reading or pod.reading == pod.scraped:
        return
    earlier, pod.scraped = pod.scraped, pod.reading
    at, cpu_seconds = pod.reading
    if 10 <= at - pod.running_since < resolution:
        earlier = (pod.running_since, 0)
    if earlier:
        pod.metric = Metric(earlier[0], at, (cpu_seconds - earlier[1]) / (at - earlier[0]))


class Autoscaler:
    def __init__(self, cluster):
        self._cluster = cluster
        self.rules = cluster.scenario.rules
        self.syncs = []
        self._status = {"desired": self.rules.least, "metrics": [], "conditions": {}}

    def sync(self):
        cluster, rules, current = self._cluster, self.rules, self._cluster.wanted
        desired, metrics = min(max(current, rules.least), rules.most), []
        if desired != current or (reading := self._read()) is None:
            self.syncs.append(Sync(cluster.now, None, None))
        else:
            metrics = [{"type": "Resource", "resource": {"name": "cpu", "current": reading}}]
            desired = min(max(self._stabilized(current), rules.least), rules.most)

        conditions = {
            "AbleToScale": _condition("True", "SucceededRescale" if desired != current else "ReadyForNewScale"),
            "ScalingActive": _condition("True", "ValidMetricFound"),
        }
        if desired != current:
            cluster.scale(desired, "kube-controller-manager", self._basis(current, desired > current))
        elif not metrics:
            conditions["ScalingActive"] = _condition("False", "FailedGetResourceMetric")
        self._status = {"desired": desired, "metrics": metrics, "conditions": conditions}
        cluster.after(0.01, self.publish)

    def publish(self):
        edited = {"spec": spec_of(self.rules)} if self.rules != self._cluster.scenario.rules else {}
        self._cluster.publish("hpa", "web", self._status | edited)

    def _read(self):
        """Adds a sync with its proposal, and returns the reading as the status has it. None without any metric."""
        cluster, target = self._cluster, self.rules.target
        counted, unready, missing = [], 0, 0
        for pod in cluster.active:
            if "started" not in pod.marks:
                unready += 1
            elif pod.metric is None:
                missing += 1
            elif self._is_warming_up(pod):
                unready += 1
            else:
                counted.append(pod.metric)
        if not counted:
            return None
        cores = sum(metric.cores for metric in counted)
        percent = math.floor(100 * cores / len(counted) / REQUEST_CORES)
        proposal = _propose(cluster.wanted, percent / target, cores, len(counted), unready, missing, target)
        seen = min(metric.start for metric in counted), max(metric.end for metric in counted)
        self.syncs.append(Sync(cluster.now, percent / target, proposal, *seen))
        return {"averageUtilization": percent, "averageValue": f"{round(cores * 1000 / len(counted))}m"}

    def _is_warming_up(self, pod):
        if self._cluster.now > pod.marks["started"] + _CPU_INITIALIZATION_SECONDS:
            return "ready" not in pod.marks
        return pod.ready_since is None or pod.metric.start < pod.ready_since

    def _within_window(self, up):
        since = self._cluster.now - self.rules.window(up)
        return [sync for sync in self.syncs if sync.at >= since and sync.proposal is not None]

    def _stabilized(self, current):
        highest = max(sync.proposal for sync in self._within_window(up=False))
        if self.rules.windows is None:
            return min(highest, max(2 * current, 4))
        lowest = min(sync.proposal for sync in self._within_window(up=True))
        since = self._cluster.now - _POLICY_SECONDS
        base = current - sum(move.after - move.before for move in self._cluster.moves if move.basis and move.at > since)
        return min(max(current, lowest), highest, max(2 * base, base + 4, current))

    def _basis(self, current, up):
        """The sync whose reading set a move off: the one that opened its window."""
        if self.syncs[-1].proposal is None:  # The replicas were out of bounds.
            return self.syncs[-1]
        if up and self.rules.windows is None:
            return [sync for sync in self._within_window(up=False) if sync.proposal > current][-1]
        return self._within_window(up)[0]


def _propose(current, ratio, cores, counted, unready, missing, target):
    if not missing and (not unready or ratio <= 1):
        return current if abs(ratio - 1) <= TOLERANCE + 1e-9 else math.ceil(ratio * counted - 1e-9)
    pods = counted + missing + (unready if ratio > 1 else 0)
    assumed = missing * REQUEST_CORES if ratio < 1 else 0
    again = math.floor(100 * (cores + assumed) / pods / REQUEST_CORES) / target
    proposal = math.ceil(again * pods - 1e-9)
    against = (again - 1) * (ratio - 1) < 0 or (again - 1) * (proposal - current) < 0
    return current if abs(again - 1) <= TOLERANCE + 1e-9 or against else proposal


def _condition(status, reason):
    return {"status": status, "reason": reason, "message": ""}


def spec_of(rules):
    target = {"type": "Utilization", "averageUtilization": rules.target}
    spec = {
        "minReplicas": rules.least,
        "maxReplicas": rules.most,
        "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": target}}],
    }
    if rules.windows:
        up, down = ({"stabilizationWindowSeconds": seconds} for seconds in rules.windows)
        spec["behavior"] = {"scaleUp": up, "scaleDown": down}
    return spec
