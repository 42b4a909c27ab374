"""From the role's variables to a plan. Everything that can be wrong without a cluster or a manifest is found here."""

from __future__ import annotations

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._kube.labels import LABEL_NAME
from ..model.objective import Criteria
from ..model.resolution import SYNC_PERIOD_SECONDS
from . import results, series, tuning
from .playbook import Playbook
from .settings import DECLARED, PREFIX, Settings, read_variables
from .variant import Variant, make_variant


@dataclass(frozen=True)
class Run:
    variant: int  # Its index in the plan's variants.
    repeat: int
    run_id: str | None
    run_dir: str | None
    start_delay: float


@dataclass(frozen=True)
class Plan:
    """It holds the secrets among the settings. `plan.public` leaves them out."""

    variants: list[Variant]
    runs: list[Run]
    is_tuning: bool = False

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Plan:
        """The reverse of `dataclasses.asdict`, by which the plan passes from task to task."""
        variants = [Variant(Settings.from_data(each["settings"]), each["swept"]) for each in data["variants"]]
        return cls(variants, [Run(**each) for each in data["runs"]], data["is_tuning"])

    def with_changes(self, changes: Sequence[Mapping[str, Any]]) -> Plan:
        """With a variant for each of the first runs: the first variant with that change."""
        variants = [tuning.changed_variant(self.variants[0], change) for change in changes]
        changed = [replace(run, variant=index) for index, run in enumerate(self.runs[: len(changes)])]
        return replace(self, variants=variants, runs=changed + self.runs[len(changes) :])

    @property
    def settings(self) -> Settings:
        """Those of the first variant. All variants agree in the settings that cannot be swept."""
        return self.variants[0].settings

    @property
    def judged_by(self) -> Criteria:
        """With the objective in full, so that a baseline is judged by it too, whatever its own was."""
        return self.settings.criteria.in_full()


def make_plan(playbook: Playbook, *, teardown: bool = False, is_tuning: bool = False) -> Plan:
    """A teardown gets no new run id, and asks for nothing that only a run needs."""
    if not teardown:
        playbook.require("locust", "plotly", "scipy")
    given = read_variables(playbook)
    if is_tuning:
        given = tuning.for_tuning(given)
    shared = Settings.of(given)
    named = results.with_owner(shared.results)
    if not teardown:
        named = results.with_new_folder(named)
    given |= vars(named)
    variants = [
        make_variant(given, swept, playbook, teardown=teardown)
        for swept in series.combinations(shared.series, DECLARED)
    ]
    plan = Plan(variants, _runs(variants), is_tuning)
    if not teardown:
        plan = _with_checked_thresholds(plan)
    plan.settings.provider.check(plan.settings.cluster_spec, playbook, teardown=teardown)
    return plan


def _runs(variants: list[Variant]) -> list[Run]:
    """Each repeat goes through all variants, so that a drift of the cluster is not taken for a setting's effect.

    The load would always begin just after a sync of the HPA. A random delay spreads the runs over the sync period.
    The measurement stretches it if the cluster's metrics turn out to be slower than that.
    """
    settings = variants[0].settings
    series_id, series_dir = settings.results.run_id, settings.results.run_dir
    order = list(product(range(1, settings.series.repeats + 1), range(len(variants))))
    if len(order) == 1 or not series_dir:
        return [Run(variant, repeat, series_id, series_dir, 0) for repeat, variant in order]
    period = settings.provider.longest_period or SYNC_PERIOD_SECONDS
    digits = len(str(len(order)))
    runs = []
    for number, (repeat, variant) in enumerate(order, 1):
        run_id = f"{series_id}-{number:0{digits}}"
        if not re.fullmatch(LABEL_NAME, run_id):
            raise InputError(f"{PREFIX}run_id is too long for a series, whose runs add their number to it.")
        runs.append(Run(variant, repeat, run_id, str(Path(series_dir, run_id)), round(random.uniform(0, period), 1)))
    return runs


def _with_checked_thresholds(plan: Plan) -> Plan:
    """Refuse now what the comparison would refuse after the runs."""
    given = plan.settings.series
    if not (given.thresholds or given.baseline):
        return plan
    from ..compare.precheck import check_in_advance

    stages = max(len(variant.settings.load.stages or ()) for variant in plan.variants)
    endpoints = [each["name"] for each in plan.settings.request.requests or ()]
    thresholds = check_in_advance(
        given.thresholds, given.baseline, stages=stages, endpoints=endpoints, given=plan.judged_by, prefix=PREFIX
    )
    checked = replace(given, thresholds=thresholds)
    variants = [replace(each, settings=replace(each.settings, series=checked)) for each in plan.variants]
    return replace(plan, variants=variants)
