"""What a comparison's page says first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...compare.checks import Check
from ...compare.content import Content, Row
from ...model import words
from .. import cells
from .. import ranking as ranked
from ..comparison_table import shown_checks
from .frame import Tone, Verdict

_MAX_NAMED = 5


def verdict(comparison: Content) -> Verdict:
    """It is not green if any run was disturbed."""
    found = _verdict(comparison)
    disturbed = sum(len(group["runs"]) for group in comparison["groups"] if group["interference"])
    if not disturbed or found.tone == "bad":
        return found
    return replace(found, tone="warn", title=f"{found.title}, with {words.count(disturbed, 'disturbed run')}")


def _verdict(comparison: Content) -> Verdict:
    """The thresholds' outcome if there are any, else the cheapest of several variants, else whether groups differ."""
    differences = list(_differences(comparison))
    one_sided = list(dict.fromkeys(_one_sided(comparison)))
    lines = [*differences, *one_sided[:_MAX_NAMED], *comparison["notes"]]
    if comparison["left_out"]:
        lines.append(f"Left out as invalid: {words.count(len(comparison['left_out']), 'run')}.")

    ranking = comparison["ranking"]
    if not comparison["passed"] or shown_checks(comparison):
        cheapest = [f"{ranked.headline(comparison, ranking)}."] if ranking else []
        return Verdict(*_of_checks(comparison), [*_failures(comparison), *cheapest], details=lines)
    if ranking and not any(group["baseline"] for group in comparison["groups"]):
        tone: Tone = "good" if ranked.is_certain(ranking) else "warn"
        return Verdict(tone, ranked.headline(comparison, ranking), list(ranked.sentences(comparison, ranking)), lines)
    if differences:
        return Verdict("", "The groups differ beyond the noise", lines)
    if one_sided:
        return Verdict("warn", "Some figures exist on one side only", lines)
    return Verdict(*_of_equals(comparison), lines)


def _failures(comparison: Content) -> Iterator[str]:
    failed = [check for check in comparison["checks"] if check["outcome"] == "failed"]
    for check in failed[:_MAX_NAMED]:
        yield f"{ranked.named(comparison, check['group'])}: {_failure(comparison, check)}"
    if len(failed) > _MAX_NAMED:
        yield f"{len(failed) - _MAX_NAMED} more are under Thresholds."


def _failure(comparison: Content, check: Check) -> str:
    """A failed check by its figure's title, with rounded values. Its message has the key and the exact ones."""
    rows = (row for row in comparison["figures"] if (row["figure"], row["stage"]) == (check["figure"], check["stage"]))
    row, value, limit = next(rows, None), check["value"], check["limit"]
    if row is None or limit is None:
        return check["message"]
    cell = row["groups"][check["group"]]
    if cell["nulls"]:
        return f"{_title(row)} is missing. {words.sentence(cells.reasons(cell))}"
    found, allowed = words.amount(value, row["unit"]), words.amount(limit, row["unit"])
    if value is None or found == allowed or cell["lower_bound"]:
        return check["message"]
    return f"{_title(row)} is {found}, {'above' if value > limit else 'below'} the limit of {allowed}."


def _of_checks(comparison: Content) -> tuple[Tone, str]:
    outcomes = [check["outcome"] for check in shown_checks(comparison)]
    if not outcomes:
        return "bad", "No run can be read"
    if failed := outcomes.count("failed"):
        return "bad", f"{failed} of {words.count(len(outcomes), 'check')} failed"
    if skipped := outcomes.count("skipped"):
        return "warn", f"No threshold is missed, but {skipped} of {len(outcomes)} could not be checked"
    return "good", "Every threshold is met"


def _of_equals(comparison: Content) -> tuple[Tone, str]:
    """Why no difference was found."""
    differences = (cell["difference"] for row in _main_rows(comparison) for cell in row["groups"].values())
    verdicts = {difference["verdict"] for difference in differences if difference}
    groups = comparison["groups"]
    if "too_few_runs" in verdicts:
        return "warn", "Too few runs to tell a difference from noise"
    if verdicts:
        return "", "No main figure differs beyond the noise"
    if len(groups) > 1:
        return "warn", "No group has a counterpart in the baseline"
    return "", f"{words.count(len(groups[0]['runs']), 'run')} with the same settings"


def _main_rows(comparison: Content) -> list[Row]:
    return [row for row in comparison["figures"] if row["main"]]


def _differences(comparison: Content) -> Iterator[str]:
    """A sentence for each group, with the main figures that differ beyond the noise."""
    for group in comparison["groups"]:
        changes = []
        for row in _main_rows(comparison):
            cell = row["groups"][group["name"]]
            if cells.differs(cell):
                changes.append(f"{_title(row)} {cells.change(cell, row['unit'])}")
        if len(changes) > _MAX_NAMED:
            changes = [*changes[:_MAX_NAMED], f"and {len(changes) - _MAX_NAMED} more"]
        if changes:
            yield f"{group['name']} ({group['label']}) against {group['compared_with']}: {'; '.join(changes)}."


def _one_sided(comparison: Content) -> Iterator[str]:
    """A sentence for each main figure that only one group of a pair has.

    No test can weigh "never" against a number, and yet that may be the largest difference of all.
    """
    pairs = [(group["name"], group["compared_with"]) for group in comparison["groups"] if group["compared_with"]]
    for pair in pairs:
        for row in _main_rows(comparison):
            without = [name for name in pair if row["groups"][name]["median"] is None]
            if len(without) == 1 and (reasons := cells.reasons(row["groups"][without[0]])):
                yield f"{without[0]} has no figure for {_title(row)}. {words.sentence(reasons)}"


def _title(row: Row) -> str:
    title = f"\u201c{row['title']}\u201d"
    return f"{title} in stage {row['stage']}" if row["stage"] else title
