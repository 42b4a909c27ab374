"""The line that a person watches while the load runs."""

from __future__ import annotations

from ..._kube.resources import dig, is_true
from ..._kube.watch import Watch
from ..model.latency import merged, percentile
from ..model.record import Line
from .steady_state import ready_count

_EVERY_SECONDS = 5


class Progress:
    def __init__(self, watch: Watch, stages: int) -> None:
        self._watch = watch
        self._of = f"/{stages}" if stages else ""
        self._seconds: list[Line] = []
        self._stage: Line = {}
        self._next_stage: Line = {}

    def after(self, line: Line) -> str | None:
        """Take a line of the generator's, and now and then return one to show."""
        if line["type"] == "stage":
            self._next_stage = line
        if line["type"] != "load":
            return None
        if not self._seconds:
            self._stage = self._next_stage
        self._seconds.append(line)
        if len(self._seconds) < _EVERY_SECONDS and self._stage is self._next_stage:
            return None
        seconds, self._seconds = self._seconds, []
        span = len(seconds)
        p95 = percentile(merged(each["latency"] for each in seconds), 95)
        parts = (
            f"{line['second'] + 1:4d} s",
            f"stage {self._stage.get('number', 1)}{self._of}",
            f"offered {sum(each['sent'] + each['unsent'] for each in seconds) / span:5.1f}/s",
            f"served {sum(each['ok'] for each in seconds) / span:5.1f}/s",
            f"failed {sum(sum(each['failed'].values()) for each in seconds)}",
            f"p95 {'-' if p95 is None else f'{p95:g}':>5} ms",
            self._cluster(),
        )
        return "  ".join(parts)

    def _cluster(self) -> str:
        watch = self._watch
        counts = {
            "target": sum(dig(obj, "spec", "replicas", default=0) for obj in watch.objects("target")),
            "pod": ready_count(watch.objects("pod")),
            "node": sum(is_true(node, "Ready") for node in watch.objects("node")),
        }
        wanted, ready, nodes = ("?" if source in watch.gaps else count for source, count in counts.items())
        return f"replicas {wanted} wanted, {ready} ready  nodes {nodes}"
