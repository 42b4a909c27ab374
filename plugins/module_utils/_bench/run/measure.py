"""One measurement: wait for the baseline, run the load, and record both it and the cluster."""

from __future__ import annotations

import contextlib
import time
from dataclasses import replace

from ..._errors import DeadlineError, HostError, InputError, ScalebenchError
from ..._kube.client import Client
from ..._kube.resources import HPAS, NODES, PODS, SERVICES, Object, Selection, dig
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..._task import Deadline
from ..load.generator import Generator
from ..load.remote.origin import measured_nodes
from ..model.record import FORMAT, Line, RecordWriter
from ..model.request import Request, join_url
from ..model.secrets import masked
from ..workload.address import origins
from ..workload.manifests import Workload
from .disruption import Disruptor, announcement, check_drains
from .job import Job
from .observer import Observer, trimmed
from .progress import Progress
from .steady_state import Lack, autoscaler_lack, nodes_lack, pods_lack
from .usage import Usage

# Seconds that each watch lasts: four watches then cost a request every eleven seconds.
WATCH_WINDOW = 45
_SLEEP_SECONDS = 5


def locate(client: Client, workload: Workload, deadline: Deadline) -> tuple[dict[str, Selection], Line]:
    """What to watch, and the record's line about it."""
    namespace = workload.namespace
    hpa = client.get(HPAS.path(namespace, workload.hpa), deadline)
    if hpa is None:
        raise InputError(f"The namespace {namespace} has no HorizontalPodAutoscaler {workload.hpa}.")
    ref = hpa["spec"]["scaleTargetRef"]
    resource = client.resource(ref.get("apiVersion") or "apps/v1", ref["kind"], deadline)
    path = resource.path(namespace, ref["name"])
    target, scale = client.get(path, deadline), client.get(f"{path}/scale", deadline)
    if target is None or scale is None:
        raise InputError(f"The HPA scales {ref['kind']}/{ref['name']}, which does not exist or cannot be scaled.")
    while not (selector := dig(scale, "status", "selector")):  # An operator fills it in a moment later.
        if deadline.passed:
            raise deadline.error(f"the pod selector of {ref['kind']}/{ref['name']}", "its scale has none")
        client.task.waiting(f"Waiting for the pod selector of {ref['kind']}/{ref['name']}")
        client.task.clock.sleep(1)
        scale = client.get(f"{path}/scale", deadline)
    selections = {
        "target": Selection(resource, namespace, ref["name"]),
        "hpa": Selection(HPAS, namespace, workload.hpa),
        "pod": Selection(PODS, namespace, labels=selector, trim=trimmed),
        "node": Selection(NODES, trim=trimmed),
    }
    if workload.service:
        selections["service"] = Selection(SERVICES, namespace, workload.service)
    containers = dig(target, "spec", "template", "spec", "containers", default=())
    return selections, {
        "type": "subject",
        "at": client.task.clock.now(),
        "kubernetes_version": client.request("GET", "/version", deadline).get("gitVersion"),
        "namespace": namespace,
        "kind": ref["kind"],
        "name": ref["name"],
        "hpa": hpa["spec"],
        "containers": [{key: each.get(key) for key in ("name", "image", "resources")} for each in containers],
    }


class Measurement:
    def __init__(self, client: Client, job: Job) -> None:
        self._client = client
        self._task = client.task
        self._job = job
        self._observer = Observer()
        self._answered: Request | None = None
        self._probed = (0.0, "")
        self._lack_since = ("", 0.0)
        self._start_at: float | None = None

    def run(self) -> int:
        """Returns the number of nodes at the baseline."""
        job, now = self._job, self._task.clock.now
        deadline = self._task.deadline(job.ready_timeout)
        selections, subject = locate(self._client, job.workload, deadline)
        crew = job.origin.crew(self._client, selections["pod"], job.stages, deadline)
        self._generator = Generator(job.stages, job.locustfile, self._task, crew)
        with self._generator as generator:
            selections["node"] = measured_nodes(selections["node"], generator.workers)
            self._record = RecordWriter(job.directory, new=True)
            self._record.write({"type": "run", "at": now(), "format": FORMAT, **job.header}, subject, generator.facts)
            self._record.write(*generator.workers)
            try:
                with Watch(self._client, selections, WATCH_WINDOW) as self._watch:
                    self._watch.until("the baseline", self._pending, deadline, on_events=self._observe)
                    nodes = self._watch.objects("node")
                    check_drains(job.stages, nodes)
                    self._record.write({"type": "baseline", "at": now(), "nodes": len(nodes)})
                    with Disruptor(self._client, job.stages, job.workload.namespace, self._watch) as disruptor:
                        self._load(generator, disruptor, Usage(self._client, selections["pod"]))
                    self._record.write(*disruptor.lines())
                    self._observe(self._watch.audit())
            except ScalebenchError as error:
                with contextlib.suppress(HostError):  # The disk may be the cause.
                    self._record.write({"type": "end", "at": now(), "error": str(error)})
                error.details["changed"] = True
                raise
            self._record.write({"type": "end", "at": now(), "error": None})
        return len(nodes)

    def _observe(self, events: list[Event]) -> None:
        self._record.write(*self._observer.lines(events))

    def _load(self, generator: Generator, disruptor: Disruptor, usage: Usage) -> None:
        assert self._answered
        progress = Progress(self._watch, len(self._job.stages))
        self._task.say(f"At the baseline. Sending load to {masked(self._answered.url or '')}")
        generator.start(self._answered)
        skew = time.time() - self._task.clock.now()
        while not generator.finished:
            self._task.stop_if_cancelled()
            self._observe(self._watch.poll(0.1))
            lines = generator.poll() + disruptor.lines()
            self._record.write(*lines)
            for line in lines:
                disruptor.after(line)
                self._record.write(*usage.after(line))
                if text := progress.after(line) or announcement(line):
                    self._task.say(text)
            for source in ("target", "hpa"):
                self._only(source)
            # Our clock stands still while the machine sleeps, and the cluster goes on.
            if (slept := time.time() - self._task.clock.now() - skew) > _SLEEP_SECONDS:
                raise HostError(f"This machine slept, or its clock was set forward, for {slept:.0f} s during the load.")
            skew += slept

    def _only(self, source: str) -> Object:
        found = self._watch.objects(source)
        if not found:
            raise ScalebenchError(f"The workload's {source} was deleted, or never existed.")
        return found[0]

    def _pending(self) -> str | None:
        state = self._only("target"), self._only("hpa"), self._watch.objects("pod")
        lack = pods_lack(*state) or self._answer_lack() or autoscaler_lack(*state)
        lack = lack or nodes_lack(self._watch.objects("node"), self._job.max_nodes)
        now = self._task.clock.now()
        if lack is None:
            self._start_at = self._start_at or now + self._job.start_delay
            return None if now >= self._start_at else "reached; the load starts at a random point of the HPA's cycle"
        if self._lack_since[0] != lack.cause:
            self._lack_since = (lack.cause, now)
        if now - self._lack_since[1] > lack.hopeless_after:
            raise DeadlineError(f"No load was sent, because for {lack.hopeless_after:g} s {lack.text}.")
        return lack.text

    def _answer_lack(self) -> Lack | None:
        """Probes once a second until the first good answer, and then no more: probes are load too."""
        job, now = self._job, self._task.clock.now
        if self._answered:
            return None
        if now() - self._probed[0] >= 1:
            failure = "the Service has no address yet"
            if job.request.url:
                urls = [job.request.url]
            else:
                urls = origins(self._only("service"), self._watch.objects("node"), job.workload.port)
            for url in urls:
                request = replace(job.request, url=join_url(url, job.request.path))
                if not (failure := self._generator.probe(request, job.ready_timeout) or ""):
                    self._answered = request
                    if job.workload.service:
                        self._watch.drop("service")
                    break
            self._probed = (now(), failure)
            # The views have aged during the probe, so let them catch up before judging them.
            return Lack("answer", failure or "the workload answers")
        return Lack("answer", self._probed[1])
