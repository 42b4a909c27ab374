"""The analysis on many random runs of the tests' model cluster, whose true figures are known."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor
from typing import Any

from .drain_scene import support

# The analysis was developed on the seeds below 1000. Once one of these is used to change it, move on to others.
SEEDS = range(1000, 2000)
HEADLINE = (
    ("step", "decision_s"),
    ("step", "first_served_s"),
    ("step", "recovered_s"),
    ("scaling", "lag_s"),
    ("scaling", "last_ready_s"),
)


def _claims(seed: int) -> Any:
    return support("model_cluster.judge").Case(seed).claims()


def run() -> bool:
    judge = support("model_cluster.judge")
    with ProcessPoolExecutor() as pool:
        claims = [claim for of_one_run in pool.map(_claims, SEEDS, chunksize=10) for claim in of_one_run]

    def show(title: str, chosen: list[Any]) -> None:
        shares = judge.shares_present(chosen, lambda claim: "disturbed" if claim.disturbed else "undisturbed")
        cells = (f"{runs} {present / count:.1%} of {count:,}" for runs, (present, count) in reversed(shares.items()))
        print(f"{title:26}{', '.join(cells)}")

    print("Figures that are present, of those that exist:")
    show("all", claims)
    for part in dict.fromkeys(claim.part for claim in claims):
        show(part, [claim for claim in claims if claim.part == part])
    for part, key in HEADLINE:
        show(f"{part} {key}", [claim for claim in claims if (claim.part, claim.key) == (part, key)])

    wrong = [claim for claim in claims if claim.is_wrong]
    present = sum(claim.value is not None for claim in claims)
    print(f"Wrong in disturbed runs: {sum(claim.disturbed for claim in wrong)}")
    print(f"In {len(SEEDS):,} runs, {len(wrong)} of {present:,} present figures are wrong (limit 0)", *wrong, sep="\n")
    return not wrong
