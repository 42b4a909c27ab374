"""What a step of the role works with. It finds the result of an earlier step X in the variable `_hpa_bench_X`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..._errors import CancelledError, ScalebenchError
from ..._task import Task
from ..plan.plan import Plan, Run
from ..plan.playbook import Playbook, Result
from ..plan.providers.base import Cluster
from ..plan.settings import Settings
from ..plan.variant import Variant


@dataclass(frozen=True)
class Context:
    playbook: Playbook
    task: Task
    on_failure: Result  # What a step puts here is registered with its message, if it fails.

    def result_of(self, step: str) -> Result:
        """Empty if the step has not run. That of a failed step has `failed` and `msg`."""
        return self.playbook.registered(f"_hpa_bench_{step}") or {}

    @cached_property
    def plan(self) -> Plan:
        """In hpa_tune.yml, with the settings that have been chosen for its runs so far."""
        plan, choice = Plan.from_data(self.result_of("plan")["plan"]), self.result_of("choice")
        if plan.is_tuning and choice.get("run_dir") == plan.settings.results.run_dir:
            return plan.with_changes([each["change"] for each in choice["planned"]])
        return plan

    @property
    def settings(self) -> Settings:
        return self.plan.settings

    @cached_property
    def cluster(self) -> Cluster:
        """As far as it has come up. A task that was cut off, as by its timeout, leaves only what was reserved."""
        known = self.result_of("cluster").get("cluster") or self.result_of("reservation").get("cluster", {})
        return Cluster(**known)

    @property
    def pending(self) -> list[int]:
        """The indexes of the runs that this playbook measures. Those of a resumed series may be fewer than all."""
        return list(self.result_of("plan")["pending"])

    @property
    def run_index(self) -> int:
        """Of the run at hand, within the role's loop."""
        return int(self.playbook.registered("_hpa_bench_run"))

    @property
    def run(self) -> Run:
        return self.plan.runs[self.run_index]

    @property
    def variant(self) -> Variant:
        return self.plan.variants[self.run.variant]


def attempt_all(*jobs: Callable[[], Any]) -> None:
    """Do each job even if one before it fails, and then fail with all their messages."""
    messages = []
    for job in jobs:
        try:
            job()
        except CancelledError:
            raise
        except ScalebenchError as error:
            messages.append(str(error))
    if messages:
        raise ScalebenchError("\n".join(dict.fromkeys(messages)))
