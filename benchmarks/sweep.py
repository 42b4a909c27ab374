"""How much of a sweep of HPA settings is spent outside its load and cooldown."""

from __future__ import annotations

import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

from plugins.module_utils._bench.model.record import FILE_NAME, Record

from .playbook import run_bench

LIMIT = 0.2
SETTINGS = {
    "hpa_bench_local_sync_period": 3,
    "hpa_bench_local_metrics_resolution": 3,
    # The last stage is the cooldown. It is just long enough for the built-in HPA to scale down.
    "hpa_bench_stages": [{"duration": 5, "rate": 2}, {"duration": 30, "rate": 30}, {"duration": 25, "rate": 1}],
    "hpa_bench_sweep": {"target_cpu": [50, 90]},
    "hpa_bench_repeats": 2,
}


def run(settings: dict[str, Any] = SETTINGS) -> bool:
    """The whole command counts, with the start and the removal of the cluster."""
    with tempfile.TemporaryDirectory() as scratch:
        began = time.time()
        run_bench(settings | {"hpa_bench_results_dir": scratch})
        ended = time.time()
        records = [Record.read(path.parent) for path in sorted(Path(scratch).rglob(FILE_NAME))]
    loads = [(record.last("load_start")["at"], record.last("load_end")["at"]) for record in records]
    between = [later[0] - earlier[1] for earlier, later in pairwise(loads)]
    loaded = sum(end - start for start, end in loads)
    share = 1 - loaded / (ended - began)
    print(f"before the first load  {loads[0][0] - began:.1f} s")
    print(f"between the loads      {', '.join(f'{each:.1f}' for each in between)} s")
    print(f"after the last load    {ended - loads[-1][1]:.1f} s")
    print(f"load and cooldown      {loaded:.1f} s of {ended - began:.1f} s")
    print(f"outside them           {share:.1%}; the limit is {LIMIT:.0%}")
    return share <= LIMIT
