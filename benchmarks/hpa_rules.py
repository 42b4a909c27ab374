"""The rules of the simulation against the real HPA controller, decision by decision."""

from __future__ import annotations

import tempfile
from pathlib import Path

from .drain_scene import support

SEED, HPAS, DECISIONS_EACH = 0, 60, 40
TARGET = 2000


def run() -> bool:
    scripted = support("scripted_hpas")
    with tempfile.TemporaryDirectory() as scratch:
        scenes = scripted.play(Path(scratch), SEED, HPAS, DECISIONS_EACH)
    decisions = [each for scene in scenes for each in scripted.decisions(scene)]
    different = [each for each in decisions if each.ours != each.real]
    up, down = sum(each.real > each.before for each in decisions), sum(each.real < each.before for each in decisions)
    print(f"{len(decisions)} decisions of {HPAS} HPAs, {up} of them up and {down} down. {len(different)} differ.")
    for each in different:
        print(each)
    return len(decisions) >= TARGET and not different
