"""Which figures lead a run's headline, on the console, in its pages and in a comparison."""

from __future__ import annotations

from ..model import figures
from ..model.figures import Figure
from .reaction import StepSummary, arrival
from .steps import MAX_CLEAN_STEPS
from .summary import Summary


def led_by_scalings(summary: Summary) -> bool:
    """Whether the scalings tell more than the steps: under a curve, or if no rise can be credited with a decision."""
    if summary["load_shape"] == "curve":
        return True
    decided = any(step["direction"] == "up" and step["decision_s"] is not None for step in summary["steps"])
    return not decided and summary["slowest_scaling_s"] is not None


def shown_steps(summary: Summary) -> list[StepSummary]:
    """None if they are only the points of a curve."""
    return summary["steps"] if len(summary["steps"]) <= MAX_CLEAN_STEPS else []


def is_main(figure: Figure, summary: Summary) -> bool:
    """Whether the short tables show the figure for this run."""
    if figure.main_of_curve:
        return led_by_scalings(summary)
    if figure.scope is not figures.STEP:
        return figure.main
    if not shown_steps(summary) or summary["cold_starts"]:
        return False
    if figure.key in ("first_ready_s", "first_served_s"):
        return figure is arrival(summary["steps"])
    return figure.main
