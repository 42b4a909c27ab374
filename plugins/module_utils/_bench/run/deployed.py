"""A service that is already deployed: finds what to measure, changes its autoscaler on request, and puts it back."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import yaml

from ..._errors import DeadlineError, InputError, ScalebenchError
from ..._kube.client import Client
from ..._kube.errors import KubeError
from ..._kube.resources import HPAS, SERVICES, Selection, dig
from ..._task import Deadline
from ..model.hpa_change import HpaChange
from ..workload.borrowed import Borrowed, Outcome, is_changed, refuse_another_runs_change
from ..workload.cordon import uncordon_all
from ..workload.discovery import find_port, find_service
from ..workload.manifests import Workload
from .autoscalers.base import Autoscaler
from .autoscalers.registry import find_any_autoscaler
from .subject import Subject, find_subject

Result = dict[str, Any]

_MAX_LISTED = 12


@dataclass(frozen=True)
class Deployed:
    client: Client
    workload: Workload  # Its Service and port are those that the user named, if any.
    run_id: str | None
    owner: str
    deadline: Deadline

    def prepare(self, change: HpaChange, *, needs_service: bool) -> Result:
        """Find the workload, and give its autoscaler the user's own spec with that change."""
        subject = self._subject()
        autoscaler = subject.autoscaler
        workload = self._with_service(subject) if needs_service else self.workload
        result: Result = {"changed": False, "workload": asdict(workload), "target": str(autoscaler.target)}
        found = self.client.request("GET", autoscaler.path, self.deadline)
        refuse_another_runs_change(found, self.run_id)
        autoscaler.check_can_scale(subject.replicas, change)
        if not (change or is_changed(found)):
            return result | {"hpa_spec": autoscaler.public(found["spec"])}
        if not self.run_id:
            raise InputError("A change needs run_id, by which it is told from other runs' changes.")
        borrowed = Borrowed(self.client, autoscaler.path, self.deadline)
        outcome = borrowed.change(lambda spec: autoscaler.changed(spec, change), self.run_id, self.owner)
        outcome = _public(outcome, autoscaler)
        return result | self._result(outcome) | {"hpa_spec": outcome.after}

    def restore(self) -> Result:
        """Put the autoscaler back, and lift the cordon of a run that was killed during a drain."""
        namespace, name = self.workload.namespace, self.workload.hpa
        try:
            autoscaler = find_any_autoscaler(self.client, namespace, name, self.deadline)
            outcome = Outcome(None, None, warnings=[f"The namespace {namespace} has no autoscaler {name}."])
            if autoscaler:
                outcome = Borrowed(self.client, autoscaler.path, self.deadline).restore(self.run_id, self.owner)
                outcome = _public(outcome, autoscaler)
        except (KubeError, DeadlineError) as error:
            raise ScalebenchError(
                f"The autoscaler {namespace}/{name} may be left with a run's settings. "
                f"Fix the cause, then run teardown.yml to put it back. The cause: {error}"
            ) from error
        if not self.client.task.check_mode:
            if outcome.changed:
                self.client.task.say(f"The autoscaler {namespace}/{name} is put back.")
            uncordon_all(self.client, namespace, self.deadline)
        return self._result(outcome)

    def _subject(self) -> Subject:
        namespace, name = self.workload.namespace, self.workload.hpa
        if not find_any_autoscaler(self.client, namespace, name, self.deadline):
            raise InputError(f"The namespace {namespace} has no autoscaler {name}. {self._autoscalers_there()}".strip())
        return find_subject(self.client, self.workload, self.deadline)

    def _autoscalers_there(self) -> str:
        """Help for someone who has named the Deployment, or is connected to another cluster."""
        with suppress(KubeError):
            hpas, _ = self.client.list(Selection(HPAS, self.workload.namespace), self.deadline)
            if not hpas:
                return f"It has no HPA at all, or does not exist. Is {self.client.server} the right cluster?"
            hpas.sort(key=lambda hpa: hpa["spec"]["scaleTargetRef"]["name"] != self.workload.hpa)
            named = (
                "{0} (for {kind}/{name})".format(hpa["metadata"]["name"], **hpa["spec"]["scaleTargetRef"])
                for hpa in hpas[:_MAX_LISTED]
            )
            return f"Its HPAs include {', '.join(named)}."
        return ""

    def _with_service(self, subject: Subject) -> Workload:
        services, _ = self.client.list(Selection(SERVICES, self.workload.namespace), self.deadline)
        pods, _ = self.client.list(subject.selections["pod"], self.deadline)
        labels = [subject.pod_labels, *(dig(pod, "metadata", "labels", default={}) for pod in pods)]
        names = (self.workload.hpa, subject.autoscaler.target.name)
        service = find_service(services, labels, names, self.workload.service)
        return replace(self.workload, service=service["metadata"]["name"], port=find_port(service, self.workload.port))

    def _result(self, outcome: Outcome) -> Result:
        result: Result = {"changed": outcome.changed, "warnings": outcome.warnings}
        if self.client.task.diff and outcome.before != outcome.after:
            header = f"the spec of {self.workload.namespace}/{self.workload.hpa}"
            texts = {"before": yaml.safe_dump(outcome.before), "after": yaml.safe_dump(outcome.after)}
            result["diff"] = texts | {"before_header": header, "after_header": header}
        return result


def _public(outcome: Outcome, autoscaler: Autoscaler) -> Outcome:
    before, after = (spec and autoscaler.public(spec) for spec in (outcome.before, outcome.after))
    return replace(outcome, before=before, after=after)
