"""The rules of the simulation against the real HPA controller, decision by decision."""

from __future__ import annotations

import tempfile
from pathlib import Path

from .drain_scene import support

SEED, HPAS, DECISIONS_EACH = 0, 100, 30
TICK = 3  # Seconds, by which the controller may be late.
TARGET = 2000


def run() -> bool:
    scripted = support("scripted_hpas")
    with tempfile.TemporaryDirectory() as scratch:
        scenes = scripted.play(Path(scratch), SEED, HPAS, DECISIONS_EACH, TICK)
    every = [each for scene in scenes for each in scripted.decisions(scene)]
    decisions = [each for each in every if each.is_timed]
    untimed = [each for each in every if not each.is_timed]
    different = [each for each in decisions if each.ours != each.real]
    up, down = sum(each.real > each.before for each in decisions), sum(each.real < each.before for each in decisions)
    print(f"{len(decisions)} decisions of {HPAS} HPAs, {up} of them up and {down} down. {len(different)} differ.")
    differ = sum(each.ours != each.real for each in untimed)
    print(f"{len(untimed)} more are not judged, because the controller was late. {differ} of those differ.")
    for each in different:
        print(each)
    return len(decisions) >= TARGET and not different
