"""Stored runs of the model cluster, for the fit. It plays each request, and shares no code with the simulation."""

from dataclasses import replace

from tests.support.model_cluster.cluster import Cluster
from tests.support.model_cluster.recording import record_of
from tests.support.model_cluster.scenario import USUAL, Rules, Scenario, Stage
from tests.support.records import store

# A request takes 20 ms of CPU, so a pod uses its request at 10 a second, and its limit at 15.
CPU_MS, CAPACITY = 20, 15
STEP = ((20, 3), (160, 22), (120, 4))


def lines_of(*, stages=STEP, target=70, least=1, most=12, windows=(0, 60), seed=0, cluster=Cluster, **more):
    """`stages` are pairs of seconds and a rate. `more` are fields of the Scenario."""
    played = []
    for number, (seconds, rate) in enumerate(stages, 1):
        played.append(Stage(number, played[-1].end if played else 0, (rate,) * seconds))
    scenario = Scenario(
        seed=seed,
        periods=USUAL,
        rules=Rules(target, least, most, windows),
        capacity=10,
        limit_cores=0.3,
        slowest_start=6,
        stages=tuple(played),
        poisson=False,
        timeout=60,
        objective_window=1,
        capacity_given=False,
        names_pods=True,
        room=None,
        shortage=None,
        actions=(),
        hang=None,
        gaps=(),
    )
    node = {"cpu": "4", "machine_type": None, "zone": None, "pool": None}
    return [node | line if line["type"] == "node" else line for line in record_of(cluster(replace(scenario, **more)))]


def stored(directory, **options):
    directory.mkdir(parents=True)
    return store(directory, lines_of(**options))
