from __future__ import annotations

import argparse
import sys

from . import fresh, generator, observer

BENCHMARKS = {"stall": generator.stall, "k6": generator.agreement, "observer": observer.run, "fresh": fresh.run}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make figures ARGS=", description="Measure the project's figures.")
    parser.add_argument("names", nargs="*", metavar="name", help=f"any of {', '.join(BENCHMARKS)}; by default all")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"unknown: {', '.join(unknown)}")
    met = True
    for name in names:
        print(f"\n== {name}", flush=True)
        met &= (outcome := BENCHMARKS[name]())
        print("Target met." if outcome else "TARGET MISSED.", flush=True)
    sys.exit(not met)


main()
