"""A random cluster, load and disturbances, drawn from a seed. Times are seconds since the load began."""

import random
from dataclasses import dataclass, replace
from functools import cached_property

REQUEST_CORES = 0.2
IDLE_CORES = 0.002
TOLERANCE = 0.1
SOURCES = ("target", "hpa", "pod", "node")
# A stage lasts a multiple of this, and so does the longer of the objective's windows.
GRAIN = 5


@dataclass(frozen=True)
class Periods:
    sync: int
    resolution: int
    kubelet: tuple[float, float]  # The shortest and the longest time between two readings of a container.


USUAL, AKS, LOCAL = Periods(15, 15, (10, 20)), Periods(15, 60, (10, 20)), Periods(3, 3, (1, 2))


@dataclass(frozen=True)
class Rules:
    """The HPA's spec."""

    target: int  # Percent of the CPU request.
    least: int
    most: int
    windows: tuple[int, int] | None  # Of stabilization, up and down. None for an HPA without `behavior`.

    def window(self, up):
        return (self.windows or (0, 300))[0 if up else 1]


@dataclass(frozen=True)
class Stage:
    number: int
    start: int
    rates: tuple[float, ...]  # By second.
    form: str = "constant"  # Or ramp, or curve.
    evicts: bool = False

    @property
    def end(self):
        return self.start + len(self.rates)


@dataclass(frozen=True)
class Gap:
    source: str
    start: float
    end: float
    resumed: bool


@dataclass(frozen=True)
class Scenario:
    seed: int
    periods: Periods
    rules: Rules
    capacity: float  # Requests a second at which a pod uses the CPU that it requests.
    limit_cores: float
    slowest_start: float
    stages: tuple[Stage, ...]
    poisson: bool
    timeout: int
    objective_window: int
    capacity_given: bool
    names_pods: bool  # Whether an answer says which pod gave it.
    room: int | None  # For how many pods, before `shortage` sets in.
    shortage: str | None  # slow_nodes, nodes_refused or pods_refused.
    actions: tuple[tuple[float, str], ...]  # When somebody does what. cluster.py has a method for each.
    hang: tuple[float, float] | None  # In this time every second request hangs.
    gaps: tuple[Gap, ...]

    @property
    def end(self):
        return self.stages[-1].end

    @cached_property
    def rates(self):
        return [rate for stage in self.stages for rate in stage.rates]

    @property
    def is_disturbed(self):
        return bool(self.shortage or self.actions or self.gaps)

    def random(self, purpose):
        """Each purpose has numbers of its own, so that a replay under another load differs by nothing else."""
        return random.Random(f"{self.seed} {purpose}")

    def without(self, step, end):
        """The same until `end`, had the load stayed as it was before that stage."""
        level = self.rates[step.start - 1] if step.start else 0
        unchanged = replace(step, rates=(level,) * (end - step.start))
        return replace(self, stages=(*self.stages[: step.number - 1], unchanged))


def draw(seed):
    rng = random.Random(seed)
    periods = rng.choice([USUAL, USUAL, AKS, LOCAL])
    windows = rng.choice([(0, 0), (0, 0), (0, 30), (0, 60), (30, 60), None])
    rules = Rules(rng.choice([50, 65, 80]), rng.choice([1, 1, 2]), rng.choice([5, 8, 12]), windows)
    capacity = rng.uniform(3, 6)
    stages = _stages(rng, periods, one_pod=capacity * rules.target / 100)
    end = stages[-1].end

    disturbed = rng.random() < 0.5
    shortage = rng.choice(["slow_nodes", "nodes_refused", "pods_refused", *[None] * 6]) if disturbed else None
    doings = ["scale_by_kubectl", "scale_by_operator", "roll_out", "edit_hpa", "delete_pod", "oom_kill"]
    actions = [(rng.uniform(5, end - 5), rng.choice(doings)) for _ in range(rng.choice([0, 1, 1, 2]) * disturbed)]
    hang_from = rng.uniform(0, end - 5)
    return Scenario(
        seed=seed,
        periods=periods,
        rules=rules,
        capacity=capacity,
        limit_cores=REQUEST_CORES * rng.choice([1.5, 3, 5]),
        slowest_start=rng.choice([2, 6, 25]),
        stages=stages,
        poisson=rng.random() < 0.25,
        timeout=rng.choice([5, 20]),
        objective_window=rng.choice([1, 1, GRAIN]),
        capacity_given=rng.random() < 0.4,
        names_pods=rng.random() < 0.85,
        room=rules.least + rng.randint(0, 3) if shortage else None,
        shortage=shortage,
        actions=tuple(sorted(actions)),
        hang=(hang_from, hang_from + rng.uniform(5, 30)) if rng.random() < 0.25 else None,
        gaps=tuple(_gaps(rng, end)) if disturbed else (),
    )


def _stages(rng, periods, one_pod):
    """`one_pod` is the rate that takes a pod to the HPA's target. Some stages are too short for the HPA to follow."""

    def level():
        return round(max(one_pod * rng.choice([0.4, rng.uniform(0.5, 3), rng.uniform(2, 7)]), 1), 1)

    forms = rng.choice([["constant"], ["constant"], ["constant", "ramp"], ["curve"]])
    cycle = max(periods.resolution + periods.sync, 10)
    stages = [Stage(1, 0, (rng.choice([1, 1, level()]),) * rng.choice([10, 30]))]
    for number in range(2, rng.randint(4, 6)):
        seconds = GRAIN * round(cycle * rng.choice([rng.uniform(0.7, 2), rng.uniform(3, 5)]) / GRAIN)
        form, last, to = rng.choice(forms), stages[-1].rates[-1], level()
        evicts = stages[-1].form == "constant" and rng.random() < 0.08
        if evicts:
            form, rates = "constant", [last] * seconds
        elif form == "ramp":
            first = round(last)
            rates = [first + (to - first) * (second + 0.5) / seconds for second in range(seconds)]
        elif form == "curve":
            points = [max(round(to * rng.uniform(0.7, 1.3), 1), 1) for _ in range(0, seconds, GRAIN)]
            rates = [points[second // GRAIN] for second in range(seconds)]
        else:
            rates = [to] * seconds
        stages.append(Stage(number, stages[-1].end, tuple(rates), form, evicts))
    return tuple(stages)


def _gaps(rng, end):
    kind = rng.choice(["proxy", "credentials", "outage", "relist", None, None, None, None])
    start, seconds = rng.uniform(0, end - 5), rng.uniform(0.3, 25)
    sources = rng.choice([SOURCES, rng.sample(SOURCES, 1)])
    if kind in ("outage", "relist"):
        return [Gap(source, start, min(start + seconds, end - 2), kind == "outage") for source in sources]
    if kind is None:
        return []
    every, pause = (20, 0.02) if kind == "proxy" else (90, 1.3)
    offsets = {source: rng.uniform(0, every) for source in SOURCES}
    starts = [(source, at + offsets[source]) for source in SOURCES for at in range(0, end - every - 2, every)]
    return [Gap(source, at, at + pause, resumed=True) for source, at in starts]
