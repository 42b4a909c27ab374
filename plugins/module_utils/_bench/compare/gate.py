"""Whether thresholds can judge a run."""

from __future__ import annotations

from ..analysis.summary import Summary

# Somebody did the autoscaler's work or changed what was measured, which can make any figure better or worse. The other
# kinds, such as a container that runs out of memory, are the workload's or the cluster's own, and are to be judged.
_BY_OTHERS = ("scaled_by_other", "rollout", "hpa_edited")


def why_not_judged(summary: Summary) -> str | None:
    """What somebody else did in a valid run, if anything."""
    return next((each["text"] for each in summary["interferences"] if each["kind"] in _BY_OTHERS), None)
