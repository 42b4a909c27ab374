"""How long pods take to get a node, to start and to stop, and how often the control loop turns."""

from __future__ import annotations

import statistics
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..analysis.cost import pods_on_nodes
from ..analysis.pods import Life
from ..model.resolution import SYNC_PERIOD_SECONDS
from .observed import Observed
from .service import NEVER, Cycles, Lifecycle, NoFitError

_NODE_WAIT_SECONDS = 5
_GAVE_UP_SECONDS = 20
_USUAL_ROUTING_SECONDS = 0.5
_HOUSEKEEPING_SECONDS = 10


def fit_lifecycle(runs: Sequence[Observed]) -> Lifecycle:
    new = [(run, life) for run in runs for life in run.context.new_lives if _was_watched(run, life)]
    ready = [(run, life) for run, life in new if "ready" in life.marks]
    if not ready:
        raise _no_start(runs, some_were_created=bool(new))
    routing = [_routing(run, life) for run, life in ready if "served" in life.marks]
    left = [life for run in runs for life in run.context.lives if "gone" in life.marks and "started" in life.marks]
    room, node_waits = _node_waits(new)
    return Lifecycle(
        starting=tuple(life.at("started") - life.at("scheduled") for _, life in ready),
        turning_ready=tuple(max(life.at("ready") - life.at("started"), 0) for _, life in ready),
        routing=max(statistics.median(routing), 0) if routing else _USUAL_ROUTING_SECONDS,
        stopping=statistics.fmean(life.at("gone") - life.at("leaving") for life in left) if left else 0,
        room=room,
        node_waits=node_waits,
        most_pods=int(max(pods_on_nodes(run.timeline).peak(run.timeline.start, run.timeline.end) for run in runs)),
    )


def _was_watched(run: Observed, life: Life) -> bool:
    return not run.timeline.has_gap("pod", life.at("created"), min(life.at("ready"), run.timeline.end))


def _no_start(runs: Sequence[Observed], *, some_were_created: bool) -> NoFitError:
    if some_were_created:
        return NoFitError(
            "No new pod became Ready in these runs, so the time that one takes is not known. The report's findings "
            "say what held them. If they only need longer, keep the load high for longer."
        )
    if any(run.summary["outside_objective_s"] for run in runs):
        return NoFitError(
            "The HPA added no pod in these runs, though the service left its objective. Something that its metric "
            "does not show limits the service, such as a database or a pool of workers. Add a run with a much lower "
            "target, which shows whether more pods help, and how long one takes to start.",
            change=_much_lower_target(runs[0]),
        )
    peak = max(run.sent.max() for run in runs)
    return NoFitError(
        "The runs never loaded a pod enough for the HPA to add one, so the time that one takes to start is not known. "
        f"Add a run whose load rises well above {peak:.0f} requests a second, and stays there until new pods serve.",
        load_factor=3,
    )


def _much_lower_target(run: Observed) -> dict[str, int] | None:
    """A third of the highest reading of CPU, at which the HPA would have tripled the pods."""
    highest = max((run.context.autoscaler.cpu_utilization(line) or 0 for line in run.record.hpas), default=0)
    return {"target_cpu": int(highest // 3)} if highest >= 3 and run.context.autoscaler.cpu_target else None


def _routing(run: Observed, life: Life) -> float:
    """The time until a pod's first answer, less the wait for a request to come its way."""
    second = min(int(life.at("ready") - run.timeline.start) + 1, len(run.sent) - 1)
    return float(life.at("served") - life.at("ready") - run.ready[second] / max(run.sent[second], 1))


def _node_waits(new: Sequence[tuple[Observed, Life]]) -> tuple[int | None, tuple[float, ...]]:
    """The pods that fit without a wait, and the waits of those beyond."""
    waits = []  # The pods that were there before it, its wait, and whether that ended.
    for run, life in new:
        end = min(life.at("scheduled"), life.at("leaving"), run.timeline.end)
        before = sum(other.at("created") < life.at("created") < other.at("gone") for other in run.context.lives)
        waits.append((before, end - life.at("created"), "scheduled" in life.marks))
    room = min((before for before, seconds, _ in waits if seconds >= _NODE_WAIT_SECONDS), default=None)
    if room is None:
        return None, ()
    ended = [seconds for before, seconds, did_end in waits if before >= room and did_end]
    cut_short = [seconds for before, seconds, did_end in waits if before >= room and not did_end]
    longest = max(ended, default=0)
    if longest < _NODE_WAIT_SECONDS and max(cut_short) >= _GAVE_UP_SECONDS:
        return room, (NEVER,)
    return room, (*ended, *(seconds for seconds in cut_short if seconds > longest))


def fit_cycles(runs: Sequence[Observed]) -> Cycles:
    settings = runs[0].record.header["settings"]
    scrape = runs[0].context.autoscaler.resolution
    windows = [pod["window_s"] for run in runs for line in run.record.usage for pod in line["pods"]]
    if not settings.get("local_metrics_resolution") and windows and statistics.median(windows) < _HOUSEKEEPING_SECONDS:
        # A kubelet that reads more often than by default. It sets the windows, which average 1.5 of its periods.
        scrape = max(round(statistics.median(windows) / 1.5), 1)
    return Cycles(settings.get("local_sync_period") or _sync_period(runs), scrape, min(scrape, _HOUSEKEEPING_SECONDS))


def _sync_period(runs: Sequence[Observed]) -> float:
    """An HPA's status changes only at a sync, so the times between changes are whole numbers of periods."""
    times = ([line["at"] for line in run.record.hpas if not line.get("listed")] for run in runs)
    gaps = np.array([later - earlier for each in times for earlier, later in pairwise(each)])
    gaps = gaps[(gaps > 0.5) & (gaps < 65)]
    if len(gaps) < 3:
        return SYNC_PERIOD_SECONDS
    for period in (SYNC_PERIOD_SECONDS, *range(60, 0, -1)):
        syncs = np.maximum(np.round(gaps / period), 1)
        if np.mean(abs(gaps - syncs * period) <= 0.2 + 0.04 * gaps.clip(max=15)) >= 0.7:
            return period
    return SYNC_PERIOD_SECONDS
