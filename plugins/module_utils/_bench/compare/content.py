"""The content of comparison.json."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ..model import words
from ..model.figures import Key
from . import statistics
from .runs import Group, Run, differing
from .thresholds import Threshold, checks

FORMAT = 1


def content(groups: list[Group], runs: Sequence[Run], thresholds: list[Threshold], confidence: float) -> dict[str, Any]:
    candidates = [group for group in groups if not group.baseline]
    judged = [asdict(check) for group in candidates for check in checks(group, thresholds, confidence)]
    keys = sorted(dict.fromkeys(key for g in groups for key in g.keys), key=lambda key: (key.stage or 0, key.part))
    return {
        "format": FORMAT,
        "passed": bool(judged) and all(check["outcome"] != "failed" for check in judged),
        "confidence": confidence,
        "notes": list(_notes(groups, confidence)),
        "groups": [
            {
                "name": group.name,
                "label": group.label,
                "baseline": group.baseline,
                "compared_with": group.reference and group.reference.name,
                "runs": [{"run_id": run.id, "run_dir": str(run.directory)} for run in group.runs],
            }
            for group in groups
        ],
        "left_out": [
            {"run_id": run.id, "run_dir": str(run.directory), "reasons": run.problems} for run in runs if run.problems
        ],
        "settings": {name: {group.name: group.settings.get(name) for group in groups} for name in differing(groups)},
        "figures": [_figure(key, groups, confidence) for key in keys],
        "checks": judged,
    }


def _figure(key: Key, groups: list[Group], confidence: float) -> dict[str, Any]:
    sections = dict.fromkeys(r.section for group in groups for r in group.readings(key) if r.section)
    return {
        "figure": key.figure.name,
        "stage": key.stage,
        "section": next(iter(sections)) if len(sections) == 1 else f"Stage {key.stage}: {key.part}, not alike in all",
        "title": key.figure.title,
        "unit": key.figure.unit,
        "main": key.figure.main,
        "groups": {group.name: _cell(key, group, confidence) for group in groups},
    }


def _cell(key: Key, group: Group, confidence: float) -> dict[str, Any]:
    values = group.values(key)
    difference = group.reference and statistics.difference(group.reference.values(key), values, confidence)
    return {
        **asdict(statistics.estimate(values, confidence)),
        "values": values,
        "nulls": values.count(None),
        "reasons": list(dict.fromkeys(reading.reason for reading in group.readings(key) if reading.reason)),
        "difference": asdict(difference) if difference else None,
    }


def _notes(groups: list[Group], confidence: float) -> Iterator[str]:
    level, sizes = words.amount(confidence, "share"), {len(group.runs) for group in groups}
    pairs = [(group, group.reference) for group in groups if group.reference]
    if few := [f"{g.name} from {r.name}" for g, r in pairs if not statistics.can_tell(*_sizes(g, r), confidence)]:
        yield (
            f"There are too few runs to tell {' or '.join(few)} with {level} confidence. "
            f"That takes {statistics.runs_needed(confidence)} runs of each."
        )
    for size in sorted(sizes - {0, 1}):
        reached = statistics.estimate([0] * size, confidence).confidence
        if reached and reached < confidence:
            yield (
                f"With {size} runs the interval is their whole range, which holds the true median with "
                f"{words.amount(reached, 'share')} confidence and not {level}."
            )
    apart = differing(groups)
    if "stages" in apart:
        yield "The load is not the same in all groups, so a difference may come from that."
    if any(name.startswith("objective_") for name in apart):
        yield "The objective is not the same in all groups. Give the objective_ options to judge all by one."
    if any(group.baseline for group in groups):
        for group in groups:
            if not (group.baseline or group.reference):
                yield f"The baseline holds several groups, and none is the counterpart of {group.name}."


def _sizes(first: Group, second: Group) -> tuple[int, int]:
    return len(first.runs), len(second.runs)
