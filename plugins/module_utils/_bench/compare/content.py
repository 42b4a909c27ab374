"""The content of comparison.json."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from ..model import figures, words
from ..model.figures import Topic
from . import statistics
from .checks import Check, checks
from .groups import Group, differing
from .identity import is_detail
from .ranking import Ranking, prices_differ, ranking
from .readings import Key, is_lower_bound
from .runs import Run
from .thresholds import Threshold

FORMAT = 1


class RunEntry(TypedDict):
    run_id: str
    run_dir: str


class LeftOut(RunEntry):
    reasons: list[str]


class GroupEntry(TypedDict):
    name: str
    label: str
    baseline: bool
    compared_with: str | None
    interference: str | None  # The kinds of what disturbed its runs.
    runs: list[RunEntry]


class Cell(TypedDict):
    """One figure of one group."""

    median: float | None
    lower_bound: bool  # The true median may be higher.
    low: float | None
    high: float | None
    confidence: float | None
    values: list[float | None]  # By run.
    nulls: int
    reasons: list[str]  # Each distinct reason once.
    reason_codes: list[str]  # The code of each of those.
    reason_runs: list[int]  # How many runs have each of those.
    difference: statistics.Difference | None  # From the group that it is compared with.


class Row(TypedDict):
    """One figure of the whole run, of a stage or of an endpoint."""

    figure: str
    stage: int | None
    endpoint: str | None
    section: str
    title: str
    unit: str
    better: str
    main: bool
    groups: dict[str, Cell]


class Content(TypedDict):
    format: int
    passed: bool
    confidence: float
    notes: list[str]
    groups: list[GroupEntry]
    left_out: list[LeftOut]
    settings: dict[str, dict[str, Any]]  # Those that differ, and their values by group.
    figures: list[Row]
    checks: list[Check]
    ranking: Ranking | None


def content(groups: list[Group], runs: Sequence[Run], thresholds: list[Threshold], confidence: float) -> Content:
    judged = [check for group in groups if not group.baseline for check in checks(group, thresholds, confidence)]
    keys = list(dict.fromkeys(key for group in groups for key in group.keys))
    keys = [key for key in keys if not _is_about_absent_nodes(key, groups)]
    keys.sort(key=lambda key: (key.endpoint or "", key.stage or 0, key.part))
    return {
        "format": FORMAT,
        "passed": bool(judged) and all(check["outcome"] != "failed" for check in judged),
        "confidence": confidence,
        "notes": list(_notes(groups, confidence)),
        "groups": [_group(group) for group in groups],
        "left_out": [{**_run(run), "reasons": run.problems} for run in runs if run.problems],
        "settings": {name: {group.name: group.settings.get(name) for group in groups} for name in differing(groups)},
        "figures": [_row(key, groups, confidence) for key in keys],
        "checks": judged,
        "ranking": ranking(groups, thresholds, confidence),
    }


def _is_about_absent_nodes(key: Key, groups: list[Group]) -> bool:
    """Most runs add no node and pull no image, and their comparison needs no rows that say so."""
    if key.figure.topic is not Topic.NODES:
        return False
    return all(value is None for group in groups for value in group.values(key))


def _run(run: Run) -> RunEntry:
    return {"run_id": run.id, "run_dir": str(run.directory)}


def _group(group: Group) -> GroupEntry:
    return {
        "name": group.name,
        "label": group.label,
        "baseline": group.baseline,
        "compared_with": group.reference.name if group.reference else None,
        "interference": group.interference,
        "runs": [_run(run) for run in group.runs],
    }


def _row(key: Key, groups: list[Group], confidence: float) -> Row:
    figure = key.figure
    sections = {reading.section for group in groups for reading in group.readings(key) if reading.section}
    return {
        "figure": figure.key,
        "stage": key.stage,
        "endpoint": key.endpoint,
        "section": sections.pop() if len(sections) == 1 else f"Stage {key.stage}: {key.part}, not alike in all",
        "title": f"Phase: {figure.title}" if figure.scope is figures.PHASE else figure.title,
        "unit": figure.unit.symbol,
        "better": figure.better.value,
        "main": any(reading.main for group in groups for reading in group.readings(key)),
        "groups": {group.name: _cell(key, group, confidence) for group in groups},
    }


def _cell(key: Key, group: Group, confidence: float) -> Cell:
    values, null = group.values(key), key.figure.better.worst
    estimate = statistics.estimate(values, confidence, null)
    reasons = Counter(reading.reason for reading in group.readings(key) if reading.reason)
    lower_bound = is_lower_bound(estimate.median, group.readings(key))
    difference = None
    if group.reference:
        before = group.reference.values(key)
        difference = statistics.allowing_for_bounds(
            statistics.difference(before, values, confidence, null),
            reference_is_bound=is_lower_bound(statistics.median(before, null), group.reference.readings(key)),
            value_is_bound=lower_bound,
        )
    return {
        "median": estimate.median,
        "lower_bound": lower_bound,
        "low": estimate.low,
        "high": None if is_lower_bound(estimate.high, group.readings(key)) else estimate.high,
        "confidence": estimate.confidence,
        "values": values,
        "nulls": values.count(None),
        "reasons": [reason.text for reason in reasons],
        "reason_codes": [reason.code.value for reason in reasons],
        "reason_runs": list(reasons.values()),
        "difference": difference,
    }


def _notes(groups: list[Group], confidence: float) -> Iterator[str]:
    yield from _notes_on_size(groups, confidence)
    for group in filter(lambda group: group.interference, groups):
        yield f"The runs of {group.name} were disturbed ({group.interference}), and are not pooled with clean ones."
    names = differing(groups)
    brief = [group.name for group in groups if not group.detailed]
    if brief and any(is_detail(name) for group in groups if group.detailed for name in group.settings):
        yield (
            f"The records of {', '.join(brief)} are from an earlier release. They do not show whether the pod "
            "template, the manifests' content, the locustfile or the headers differ."
        )
    if "stages" in names:
        yield "The load is not the same in all groups, so a difference may come from that."
    if any(name.startswith("objective_") for name in names):
        yield "The objective is not the same in all groups. Give the objective_ options to judge all by one."
    if prices_differ(groups):
        yield "The prices are not the same in all runs, so none is ranked. Give prices to judge all by the same."
    if sparse := [group.name for group in groups if any(run.few_requests for run in group.runs)]:
        yield (
            f"In {', '.join(sparse)}, single slow requests count as time outside the objective, and can delay the "
            "recovery. A longer objective_window would hold enough requests for the percentile."
        )
    if any(group.baseline for group in groups):
        for group in groups:
            if not (group.baseline or group.reference):
                yield f"The baseline holds several groups, and none is the counterpart of {group.name}."


def _notes_on_size(groups: list[Group], confidence: float) -> Iterator[str]:
    asked = words.amount(confidence, "share")
    too_small = [
        f"{group.name} from {group.reference.name}"
        for group in groups
        if group.reference and not statistics.can_tell(len(group.runs), len(group.reference.runs), confidence)
    ]
    if too_small:
        yield (
            f"There are too few runs to tell {' or '.join(too_small)} with {asked} confidence. "
            f"That takes {statistics.runs_needed(confidence)} runs of each."
        )
    for size in sorted({len(group.runs) for group in groups if len(group.runs) > 1}):
        reached = statistics.reached_confidence(size, confidence)
        if reached < confidence:
            yield (
                f"With {size} runs the interval is their whole range, which holds the true median with "
                f"{words.amount(reached, 'share')} confidence and not {asked}."
            )
