"""A stored sweep whose variants differ in their cost and in their time outside the objective."""

from tests.support.records import line, pod
from tests.support.series import cycle, keep

PRICES = {"core_hour": 18, "currency": "EUR"}  # A pod costs 0.001 a second.


def variant_run(back_at, outside=0, **settings):
    """A second pod has a node from 21 s until `back_at`. With None the run ends with its load, at 100 s."""
    tail = [line("tail", 100.5, wanted=2, pods=2, nodes=1), line("tail", back_at or 0, wanted=1, pods=1, nodes=1)]
    old = pod(-3, "old", ready=True, node="n1")
    return cycle(10, old, *(tail if back_at else ()), slow=range(12, 12 + outside), **settings)


def sweep(directory, variants, repeats=4, **settings):
    """`variants` has `back_at` and the seconds outside the objective, by the target."""
    for target, (back_at, outside) in variants.items():
        for repeat in range(repeats):
            lines = variant_run(back_at and back_at + repeat, outside, target_cpu=target, **settings)
            keep(directory / f"{target}-{repeat}", lines)
    return directory
