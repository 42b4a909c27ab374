"""What a person who watches a series sees between its runs."""

from __future__ import annotations

from pathlib import Path

from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..model import words
from ..model.record import Record
from ..output.html import headline
from ..plan import estimate
from ..plan.plan import Plan, Run
from .context import Context

_LABEL_LENGTH = 100


def label(plan: Plan, run: Run) -> str:
    swept = (f"{name}={words.setting(value)}" for name, value in plan.variants[run.variant].public_swept.items())
    return " ".join((run.run_id or "", *swept))[:_LABEL_LENGTH]


def outlook(plan: Plan, pending: list[int]) -> str:
    """Such as `8 runs, with 19 min of load: about 26 min, plus any start of a cluster.`"""
    runs = words.count(len(pending), "run")
    if len(pending) < len(plan.runs):
        runs = f"Resuming with {len(pending)} of {words.count(len(plan.runs), 'run')} left"
    if plan.is_tuning:
        runs = f"Up to {runs}"
    if not pending:
        return f"{runs}."
    load = estimate.load_seconds(plan, pending)
    if load is None:
        return f"{runs}. The locustfile decides how long the load lasts."
    total = load + len(pending) * estimate.setup_seconds(plan)
    return (
        f"{runs}, with {estimate.duration(load)} of load: about {estimate.duration(total)}, "
        "plus the time to start any cluster."
    )


def announce_run(context: Context, first_began: float) -> None:
    """`first_began` is when this playbook's first run did. The time around the load since then refines the estimate."""
    plan = context.plan
    if len(plan.runs) == 1:
        return
    pending = context.pending
    position = pending.index(context.run_index)
    line = f"Run {context.run_index + 1} of {len(plan.runs)}: {label(plan, context.run)}."
    past, coming = estimate.load_seconds(plan, pending[:position]), estimate.load_seconds(plan, pending[position:])
    if past is not None and coming is not None:
        elapsed = context.task.clock.now() - first_began
        setup = (elapsed - past) / position if position else estimate.setup_seconds(plan)
        line += f" About {estimate.duration(coming + setup * (len(pending) - position))} left."
    context.task.say(line)


def announce_result(context: Context) -> None:
    """The report's headline. A single run gets its whole report next."""
    if len(context.plan.runs) == 1:
        return
    summary = summarise(Timeline(Record.read(Path(context.run.run_dir or ""))))
    lines = [f"Run {context.run_index + 1} of {len(context.plan.runs)}: {headline.verdict(summary).title}."]
    if summary["valid"]:
        lines.append("; ".join(f"{tile.title}: {tile.value or words.NOTHING}" for tile in headline.tiles(summary)))
    context.task.say("\n".join([*lines, *summary["invalid_reasons"]]).replace("\N{NO-BREAK SPACE}", " "))
