"""One measurement: wait for the steady state, run the load, and record both it and the cluster."""

from __future__ import annotations

import contextlib
import time

from ..._errors import HostError, ScalebenchError
from ..._kube.client import Client
from ..._kube.stream import Event
from ..._kube.watch import Watch
from ..._task import Clock, Deadline
from ..load.generator import Generator
from ..load.remote.origin import measured_nodes
from ..model.hpa_spec import bounds
from ..model.lines import BaselineLine, EndLine, GuardLine
from ..model.objective import Criteria
from ..model.record import RecordWriter
from ..model.request import Request
from ..model.secrets import masked
from ..model.stages import duration_of
from .cooldown import cooldown_warning
from .disruption import Disruptor, announcement, check_drains
from .guard import Guard
from .host import HostCpu
from .job import Job
from .observer import Observer
from .progress import Progress
from .provisioning import Provisioning
from .subject import Subject, find_subject
from .tail import Size, follow_tail
from .totals import Totals
from .usage import Usage
from .view import View
from .wait import Readers, SteadyStateWait, require_subject

# Seconds that each watch lasts: four watches then cost a request every eleven seconds.
WATCH_WINDOW = 45
_MAX_SLEEP_SECONDS = 5


class Measurement:
    def __init__(self, client: Client, job: Job) -> None:
        self._client = client
        self._job = job

    def run(self) -> int:
        """Returns the number of nodes in the steady state. No record is begun until the generator has started."""
        client, job = self._client, self._job
        deadline = client.task.deadline(job.ready_timeout)
        subject = find_subject(client, job.workload, deadline)
        if warning := cooldown_warning(job.stages, subject.autoscaler.hpa_spec, subject.autoscaler.scaled_object):
            client.task.say(f"Warning: {warning}")
        pool = job.origin.worker_pool(client, job.workload.namespace, subject.pod_selector, job.stages, deadline)
        with Generator(job.stages, job.locustfile, client.task, pool) as generator:
            return _Recording(client, job, subject, generator).run(deadline)


class _Recording:
    """The part of a measurement that is recorded, from the record's first line to its last."""

    def __init__(self, client: Client, job: Job, subject: Subject, generator: Generator) -> None:
        self._client = client
        self._task = client.task
        self._clock = client.task.clock
        self._job = job
        self._subject = subject
        self._generator = generator
        self._observer = Observer(subject.autoscaler.watched)
        self._provisioning = Provisioning(client, job.workload.namespace)
        nodes = measured_nodes(subject.selections["node"], generator.workers)
        self._watch = Watch(client, subject.selections | {"node": nodes}, WATCH_WINDOW)
        self._usage = Usage(client, job.workload.namespace, subject.pod_selector, duration_of(job.stages))
        objective = Criteria().over(job.settings).objective
        self._totals = Totals(client, job.workload.namespace, subject.autoscaler.hpa_spec, objective)
        self._record = RecordWriter(job.directory, new=True)

    def run(self, deadline: Deadline) -> int:
        header = self._job.header(self._clock.now())
        self._record.write(header, self._subject.line, self._generator.line, *self._generator.workers)
        try:
            with self._watch, self._totals, self._provisioning:
                nodes = self._measure(deadline)
        except ScalebenchError as error:
            with contextlib.suppress(HostError):  # The disk may be the cause.
                self._record.write(EndLine(type="end", at=self._clock.now(), error=str(error)))
            error.details["changed"] = True
            raise
        self._record.write(EndLine(type="end", at=self._clock.now(), error=None))
        return nodes

    def _measure(self, deadline: Deadline) -> int:
        job = self._job
        autoscaler, readers = self._subject.autoscaler, Readers(self._usage, self._totals)
        steady_state = SteadyStateWait(job, autoscaler, self._generator, self._watch, readers, self._clock)
        request = steady_state.wait(deadline, self._observe)
        nodes = self._watch.objects("node")
        check_drains(job.stages, nodes)
        delay = steady_state.start_delay
        self._record.write(BaselineLine(type="baseline", at=self._clock.now(), nodes=len(nodes), start_delay_s=delay))
        steady = Size.of(View(self._watch))
        with Disruptor(self._client, job.stages, job.workload.namespace, self._watch) as disruptor:
            self._send_load(request, disruptor)
        self._record.write(*disruptor.lines())
        self._observe(self._watch.audit())
        self._record.write(*self._provisioning.rest())
        if job.tail_timeout:
            for line in follow_tail(self._watch, steady, autoscaler.hpa_spec, job.tail_timeout, self._task):
                self._record.write(line)
        return len(nodes)

    def _send_load(self, request: Request, disruptor: Disruptor) -> None:
        view = View(self._watch)
        autoscaler = self._subject.autoscaler
        host = HostCpu(self._client.server, self._clock)
        progress = Progress(view, autoscaler, len(self._job.stages))
        guard = Guard(self._job.guard)
        self._announce_start(view, request)
        self._generator.start(request)
        sleep_detector = _SleepDetector(self._clock)
        while not self._generator.finished:
            self._task.stop_if_cancelled()
            self._observe(self._watch.poll(0.1))
            lines = [*self._totals.lines(), *self._generator.poll(), *disruptor.lines()]
            self._record.write(*lines, *host.lines())
            for line in lines:
                disruptor.after(line)
                if text := progress.after(line) or announcement(line):
                    self._task.say(text)
                if tripped := guard.after(line):
                    self._stop_for_guard(tripped)
            self._record.write(*self._usage.after(lines))
            require_subject(view, autoscaler, self._job)
            sleep_detector.check()

    def _announce_start(self, view: View, request: Request) -> None:
        replicas = view.wanted_replicas
        least, most = bounds(self._subject.autoscaler.hpa_spec)
        if replicas >= most:
            self._task.say(f"Warning: The workload is at its maximum of {most} replicas already, and cannot scale up.")
        above = f", at {replicas} replicas (the minimum is {least})" if replicas > max(least, 1) else ""
        if not replicas:
            above = ", at zero replicas. It was not probed, since that would wake it"
        self._task.say(f"The workload is in its steady state{above}. Sending load to {masked(request.url or '')}")

    def _stop_for_guard(self, tripped: GuardLine) -> None:
        """The load stops first, since undoing a drain and closing the watches take time."""
        self._generator.stop()
        self._record.write(tripped, *self._provisioning.rest())
        raise ScalebenchError(tripped["text"], guard_tripped=True)

    def _observe(self, events: list[Event]) -> None:
        lines = self._observer.lines(events)
        self._record.write(*lines, *self._provisioning.after(lines))


class _SleepDetector:
    """Notices that this machine was suspended. Our clock then stands still, and the time of day goes on."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._skew = time.time() - clock.now()

    def check(self) -> None:
        skew = time.time() - self._clock.now()
        slept = skew - self._skew
        if slept > _MAX_SLEEP_SECONDS:
            raise HostError(f"This machine slept, or its clock was set forward, for {slept:.0f} s during the load.")
        self._skew = skew
