"""The steps that the roles' tasks name.

A step returns the data that later steps need. With `secret` among it, the result is registered and not shown.
"""

from __future__ import annotations

from collections.abc import Callable

from ..plan.playbook import Result
from . import checks, cluster, cluster_role, measurement, results, teardown, tuning, verdict
from .context import Context

STEPS: dict[str, Callable[[Context], Result]] = {
    step.__name__: step
    for step in (
        checks.read_settings,
        checks.check_inputs,
        cluster.reserve_cluster,
        cluster.start_cluster,
        measurement.deploy,
        measurement.measure,
        tuning.choose_next_run,
        cluster.clean_up,
        results.report,
        results.compare,
        results.upload,
        results.artifacts,
        verdict.verdict,
        verdict.refuse,
        teardown.tear_down,
        cluster_role.manage_cluster,
    )
}
