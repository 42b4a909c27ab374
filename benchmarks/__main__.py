from __future__ import annotations

import argparse
import sys

from . import (
    analysis,
    cold_start,
    curve,
    drain,
    fresh,
    generator,
    hpa_rules,
    instrument,
    jobs,
    mix,
    model,
    nodes,
    observer,
    prediction,
    rate,
    saving,
    scale,
    search_speed,
    sweep,
    tune_time,
    world_cup,
)

BENCHMARKS = {
    "fresh": fresh.run,
    "readiness": instrument.readiness,
    "sync-period": instrument.sync_period,
    "model": model.run,
    "cold-start": cold_start.run,
    "boot-delay": nodes.boot_delay,
    "node-rampup": nodes.rampup,
    "stall": generator.stall,
    "k6": generator.agreement,
    "rate": rate.run,
    "mix": mix.run,
    "curve": curve.run,
    "world-cup": world_cup.run,
    "sweep": sweep.run,
    "hpa-rules": hpa_rules.run,
    "prediction": prediction.run,
    "search-speed": search_speed.run,
    "saving": saving.run,
    "tune-time": tune_time.run,
    "observer": observer.run,
    "scale": scale.observer,
    "memory": scale.memory,
    "analysis": analysis.run,
    "drain-budget": drain.budget,
    "drain-scale": drain.scale,
    "drain-growth": drain.growth,
    "drain-restart": drain.restart,
    "job-lag": jobs.lag,
    "many-jobs": jobs.many,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make figures ARGS=", description="Measure the project's figures.")
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of {', '.join(BENCHMARKS)}; by default all")
    names = parser.parse_args().names
    if not names and not world_cup.TRACE:
        print(f"Leaving out world-cup and saving. {world_cup.WHERE}")
        del BENCHMARKS["world-cup"], BENCHMARKS["saving"]
    names = names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"unknown: {', '.join(unknown)}")
    met = True
    for name in names:
        print(f"\n== {name}", flush=True)
        met &= (outcome := BENCHMARKS[name]())
        print("Target met." if outcome else "TARGET MISSED.", flush=True)
    sys.exit(not met)


main()
