"""The wait for the workload's first good answer. It finds the address, and gives up on what cannot succeed."""

from __future__ import annotations

import math
from dataclasses import replace

from ..._task import Clock
from ..load.engine.protocol import ProbeFailure
from ..load.generator import Generator
from ..model.request import join_url
from ..workload.address import origins
from ..workload.services import is_cluster_ip
from .job import Job
from .steady_state import Missing
from .view import View

_PROBE_INTERVAL_SECONDS = 1
# For a service that already runs: enough for a lost packet or one bad pod, so that a few probes have failed.
_HICCUP_SECONDS = 5
# For a new workload: its pods are Ready, and kube-proxy may not know of them yet.
_KUBE_PROXY_SECONDS = 15
# For a new workload: a server without a readiness probe may answer before its application is loaded.
_STARTING_SECONDS = 60

_TRANSIENT_STATUSES = (408, 409, 423, 424, 425, 429)
# What a server that is starting answers, or an ingress that has no route or certificate for the workload yet.
_NOT_YET_STATUSES = (*range(300, 400), 401, 403, 404, 421)
_REQUEST_ADVICE = "Give the request that the service expects in hpa_bench_requests."
_PATH_ADVICE = "Set hpa_bench_path or hpa_bench_requests to a path that the service has."
_LOGIN_ADVICE = "Give credentials in hpa_bench_headers."
_STATUS_ADVICE = {
    401: _LOGIN_ADVICE,
    403: _LOGIN_ADVICE,
    404: _PATH_ADVICE,
    405: "The service does not take that method. Give the right one in hpa_bench_requests.",
}
_ELSEWHERE = "Send the load from inside with hpa_bench_load_from=pods, or give an ingress in hpa_bench_url."


class AnswerWait:
    def __init__(self, job: Job, generator: Generator, view: View, clock: Clock) -> None:
        self.request = job.request  # It has its whole URL once the workload has answered.
        self.answered = False
        self._job = job
        self._generator = generator
        self._view = view
        self._clock = clock
        self._probed_at = 0.0
        self._missing = Missing("answer", "the workload has not been probed yet")

    def missing(self) -> Missing | None:
        """Probe once a second until the first good answer, and then no more: probes are load too."""
        if self.answered:
            return None
        if self._clock.now() - self._probed_at >= _PROBE_INTERVAL_SECONDS:
            self._missing = self._probe()
            self._probed_at = self._clock.now()
        return self._missing

    def missing_address(self) -> Missing | None:
        """In place of `missing` for a workload at zero, which a probe would wake. It takes the likeliest address."""
        if self.answered:
            return None
        urls = self._candidate_urls()
        if not urls:
            return self._no_address()
        self.request = replace(self._job.request, url=join_url(urls[0], self._job.request.path))
        return None

    def _no_address(self) -> Missing:
        timeout = _HICCUP_SECONDS if self._job.is_deployed else math.inf
        return Missing("address", "the Service has no address yet", timeout, advice=_ELSEWHERE)

    def _probe(self) -> Missing:
        job = self._job
        failures = []
        for url in self._candidate_urls():
            request = replace(job.request, url=join_url(url, job.request.path))
            failure = self._generator.probe(request, job.ready_timeout)
            if failure is None:
                self.request, self.answered = request, True
                # The view has aged during the probe, and must catch up before it is judged.
                return Missing("answer", "the workload answers")
            failures.append(failure)
        if not failures:
            return self._no_address()
        telling = next((each for each in failures if each["status"]), failures[-1])
        cluster_ip = not job.request.url and is_cluster_ip(self._view.only("service"))
        return judge(telling, job, cluster_ip=cluster_ip)

    def _candidate_urls(self) -> list[str]:
        if self._job.request.url:
            return [self._job.request.url]
        return origins(self._view.only("service"), self._view.nodes, self._job.workload.port)


def judge(failure: ProbeFailure, job: Job, *, cluster_ip: bool) -> Missing:
    """For how long a failed probe is worth repeating, and what to do if it goes on failing."""
    text, status = failure["text"], failure["status"]
    patiently = _HICCUP_SECONDS if job.is_deployed else math.inf
    if failure["cause"] == "certificate":
        advice = "Give the certificate's name as the header Host, or set hpa_bench_validate_url_certs=false."
        return Missing("certificate", text, _not_yet_timeout(job), advice)
    if failure["cause"] == "broken":
        return Missing("answer", text, patiently, "Check that the port speaks that protocol, or set hpa_bench_port.")
    if status is None and cluster_ip and job.origin.kind != "pods":
        # A refusal shows that packets get there. A new workload may not listen yet.
        is_hopeless = failure["cause"] == "unreachable"
        timeout = patiently
        if is_hopeless:
            timeout = 0 if job.is_deployed else _KUBE_PROXY_SECONDS
        advice = f"That is a ClusterIP, which usually answers only inside the cluster. {_ELSEWHERE}"
        return Missing(failure["cause"], text, timeout, advice)
    if status is None:
        advice = "Check the address, and any firewall or NetworkPolicy on the way."
        if job.origin.kind != "pods":
            advice += " hpa_bench_load_from=pods sends the load from inside the cluster."
        return Missing("answer", text, patiently, advice)
    if status in _TRANSIENT_STATUSES or (status >= 500 and status not in (501, 505)):
        return Missing("answer", text, patiently, "Look at the service's logs.")
    timeout = _not_yet_timeout(job) if status in _NOT_YET_STATUSES else 0
    return Missing("status", text, timeout, _status_advice(status))


def _not_yet_timeout(job: Job) -> float:
    """A cloud's ingress takes many minutes to route to a new workload."""
    if job.is_deployed:
        return 0
    return math.inf if job.request.url else _STARTING_SECONDS


def _status_advice(status: int) -> str:
    if 300 <= status < 400:
        return "Redirects are not followed. Give the place that it leads to in hpa_bench_url or hpa_bench_path."
    return _STATUS_ADVICE.get(status, _REQUEST_ADVICE)
