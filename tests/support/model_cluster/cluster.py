"""Plays a scenario, event by event. Unlike a record, it knows why each pod came and went."""

import heapq
import itertools
import math
from dataclasses import dataclass, field, replace
from functools import partial

from .autoscaler import Autoscaler, Metric, Sync, scrape
from .scenario import IDLE_CORES
from .service import Service

# The load begins at this time of day. The API gives whole seconds, and they should not be those of the load.
EPOCH = 1_000_000.37
_WARM_UP_SECONDS = 200


@dataclass(eq=False)
class Move:
    at: float
    before: int
    after: int
    basis: Sync | None  # None unless the HPA made it.
    target: int  # The HPA's, at that time.
    pods: list = field(default_factory=list)  # Those that it added or removed.
    lacking: int = 0  # The pods that it asked for, and that have not been created.

    @property
    def up(self):
        return self.after > self.before


@dataclass(eq=False)
class Pod:
    name: str
    revision: int
    random: object
    marks: dict = field(default_factory=dict)  # When it first reached each state.
    shown: dict = field(default_factory=dict)  # Its state in the API.
    running: bool = False
    running_since: float = 0
    ready_since: float | None = None
    work: float = 0  # CPU seconds of the requests that it has taken on,
    busy_until: float = -math.inf  # and when it will be through with them.
    reading: tuple[float, float] | None = None  # The kubelet's latest: a time, and the CPU seconds until then.
    scraped: tuple[float, float] | None = None
    metric: Metric | None = None


class Cluster:
    def __init__(self, scenario):
        self.scenario = scenario
        self.now = -_WARM_UP_SECONDS
        self.service = Service(scenario)
        self.autoscaler = Autoscaler(self)
        self.wanted = scenario.rules.least
        self.pods, self.active, self.moves = [], [], []
        self.changes = []  # What a perfect watch would deliver: time, source, name, state.
        self.usage = []  # What the metrics API would answer, from each scrape on.
        self.ready_counts = []
        self.happened = []  # The interferences: time and kind.
        self.evicted = {}  # A pod by stage.
        self._queue, self._order = [], itertools.count()
        self._random = scenario.random("actions")
        self._owed = [None] * self.wanted  # For each pod that is yet to be created, the move that asked for it.
        self._manager, self._revision, self._surge = "helm", 0, None
        self._play()

    def _play(self):
        scenario, rng = self.scenario, self.scenario.random("periods")
        self._create_owed()
        self._repeat(rng.uniform(0, scenario.periods.resolution), scenario.periods.resolution, self._scrape)
        self._repeat(rng.uniform(0, scenario.periods.sync), scenario.periods.sync + 0.02, self.autoscaler.sync)
        for at, action in scenario.actions:
            self.after(at - self.now, getattr(self, action))
        for stage in scenario.stages:
            if stage.evicts:
                self.after(stage.start + 0.05 - self.now, partial(self._evict, stage))
        while self._queue[0][0] < scenario.end + scenario.timeout:
            self.now, _, event = heapq.heappop(self._queue)
            self.service.serve_until(self.now)
            event()
        self.service.serve_until(math.inf)

    def after(self, seconds, event):
        heapq.heappush(self._queue, (self.now + seconds, next(self._order), event))

    def _repeat(self, first, period, event):
        def once():
            event()
            self.after(period, once)

        self.after(first, once)

    def publish(self, source, name, state):
        self.changes.append((self.now, source, name, state))

    # --- The Deployment

    def scale(self, replicas, manager, basis=None):
        move = Move(self.now, self.wanted, replicas, basis, self.autoscaler.rules.target)
        self.moves.append(move)
        self.wanted, self._manager = replicas, manager
        self._publish_target()
        self.after(0.02, partial(self._follow, move))

    def _follow(self, move):
        move.lacking = max(move.after - move.before, 0)
        self._owed += [move] * move.lacking
        for _ in range(move.before - move.after):
            if self._owed:
                self._owed.pop()
            else:
                move.pods.append(self._first_to_go(self.active))
                self._remove(move.pods[-1])
        self._create_owed()

    def _first_to_go(self, pods):
        candidates = [pod for pod in reversed(pods) if pod is not self._surge]
        return min(candidates, key=lambda pod: (pod.revision, "scheduled" in pod.marks, pod.ready_since is not None))

    def _create_owed(self):
        while self._owed and not self._is_out_of_quota():
            pod, move = self._create(), self._owed.pop(0)
            if move:
                move.pods.append(pod)
                move.lacking -= 1
        if self._owed:
            self.happened.append((self.now, "pods_refused"))
        outdated = any(pod.revision < self._revision for pod in self.active)
        if outdated and not self._surge and not self._is_out_of_quota():
            self._surge = self._create()
        self._publish_target()

    def _is_out_of_quota(self):
        existing = sum("gone" not in pod.marks for pod in self.pods)
        return self.scenario.shortage == "pods_refused" and existing >= self.scenario.room

    def _publish_target(self):
        ready = sum(pod.ready_since is not None for pod in self.active)
        self.ready_counts.append((self.now, ready))
        state = {"desired": self.wanted, "replicas": len(self.active), "ready": ready}
        state |= {"scaled_by": self._manager, "template": f"digest-{self._revision}"}
        if self._owed and self._is_out_of_quota():
            state["failure"] = "exceeded quota"
        self.publish("target", "web", state)

    # --- A pod's life

    def _show(self, pod, **fields):
        pod.shown = pod.shown | fields
        self.publish("pod", pod.name, pod.shown)

    def _later(self, pod, seconds, event):
        """Unless the pod has been told to end by then."""
        self.after(seconds, lambda: "leaving" in pod.marks or event(pod))

    def _create(self):
        number = len(self.pods)
        pod = Pod(f"web-{number}", self._revision, self.scenario.random(f"pod {number}"), {"created": self.now})
        self.pods.append(pod)
        self.active.append(pod)
        self._show(pod, node=None, phase="Pending", started=False, started_at=None, ready=False, terminating=False,
                   restarts=0, trouble=None, revision=str(pod.revision))  # fmt: skip
        self._later(pod, 0.01, self._find_node)
        return pod

    def _find_node(self, pod):
        scenario = self.scenario
        on_nodes = sum("scheduled" in each.marks and "gone" not in each.marks for each in self.pods)
        if scenario.shortage in (None, "pods_refused") or on_nodes < scenario.room:
            self._bind(pod)
            return
        self._show(pod, trouble="Unschedulable")
        if scenario.shortage == "slow_nodes":
            self._later(pod, pod.random.uniform(20, 70), self._bind)
        else:
            self.happened.append((self.now, "nodes_refused"))
            self._later(pod, 5, self._find_node)

    def _bind(self, pod):
        pod.marks["scheduled"] = self.now
        self._show(pod, node="node", trouble=None)
        self._later(pod, pod.random.uniform(0.5, self.scenario.slowest_start), self._start)
        self._read_cpu(pod)

    def _start(self, pod):
        """The kubelet reports a start about a second late."""
        pod.marks.setdefault("started", self.now)
        pod.running, pod.running_since, pod.work, pod.busy_until = True, self.now, 0, self.now
        report = partial(self._show, phase="Running", started=True, started_at=math.floor(EPOCH + self.now))
        self._later(pod, pod.random.uniform(0.3, 1.2), report)
        self._later(pod, pod.random.uniform(1.3, 1.3 + self.scenario.slowest_start), self._turn_ready)

    def _turn_ready(self, pod):
        pod.marks.setdefault("ready", self.now)
        pod.ready_since = self.now
        self._show(pod, ready=True)
        self._later(pod, pod.random.uniform(0.1, 1), self._route)
        if pod is self._surge:
            self._remove(self._first_to_go(self.active))
            self._surge = None
        self._create_owed()

    def _route(self, pod):
        if pod.running and pod not in self.service.endpoints:
            self.service.endpoints.append(pod)

    def _unroute(self, pod):
        self.service.endpoints = [each for each in self.service.endpoints if each is not pod]

    def _remove(self, pod):
        pod.marks["leaving"] = self.now
        self.active.remove(pod)
        self._unroute(pod)
        self._show(pod, terminating=True)
        self.after(pod.random.uniform(1, 8) if "scheduled" in pod.marks else 0.001, partial(self._vanish, pod))

    def _vanish(self, pod):
        pod.marks["gone"], pod.running = self.now, False
        self._show(pod, ready=False, gone=True)
        self._create_owed()

    def _read_cpu(self, pod):
        if pod.running:
            queued = max(pod.busy_until - self.now, 0) * self.scenario.limit_cores
            pod.reading = (self.now, pod.work - queued + IDLE_CORES * (self.now - pod.running_since))
        self._later(pod, pod.random.uniform(*self.scenario.periods.kubelet), self._read_cpu)

    def _scrape(self):
        for pod in self.active:
            scrape(pod, self.scenario.periods.resolution)
        self.usage.append((self.now, {pod.name: pod.metric for pod in self.active if pod.metric}))

    # --- What others do

    def scale_by_kubectl(self, manager="kubectl"):
        self.happened.append((self.now, "scaled_by_other"))
        self.scale(self._random.choice([count for count in range(1, 8) if count != self.wanted]), manager)

    def scale_by_operator(self):
        self.scale_by_kubectl("some-operator")

    def roll_out(self):
        self.happened.append((self.now, "rollout"))
        self._revision += 1
        self._publish_target()
        self.after(0.02, self._create_owed)

    def edit_hpa(self):
        self.happened.append((self.now, "hpa_edited"))
        rules = self.autoscaler.rules
        edit = self._random.choice([{"target": rules.target - 20}, {"least": rules.least + 1}, {"most": 4}])
        self.autoscaler.rules = replace(rules, **edit)
        self.autoscaler.publish()

    def _serving_pod(self):
        serving = [pod for pod in self.service.endpoints if pod.running]
        return serving[int(self._random.random() * len(serving))] if serving else None

    def _replace(self, pod):
        """It stops at once, and gets requests for a moment more."""
        self._remove(pod)
        pod.running = False
        self.service.endpoints.append(pod)
        self.after(0.5, partial(self._unroute, pod))
        self._owed.append(None)
        self.after(0.02, self._create_owed)
        self._publish_target()

    def delete_pod(self):
        if pod := self._serving_pod():
            self.happened.append((self.now, "pods_removed"))
            self._replace(pod)

    def _evict(self, stage):
        if pod := self._serving_pod():
            self.evicted[stage.number] = pod
            self._replace(pod)

    def oom_kill(self):
        if pod := self._serving_pod():
            self.happened.append((self.now, "oom_killed"))
            pod.running, pod.ready_since, pod.reading, pod.scraped, pod.metric = False, None, None, None, None
            self.after(0.5, partial(self._unroute, pod))
            killed = {"restarts": pod.shown["restarts"] + 1, "oom_killed": {"web": str(self.now)}}
            self._show(pod, ready=False, started=False, started_at=None, **killed)
            self._publish_target()
            self._later(pod, 10, self._start)
