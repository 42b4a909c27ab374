"""The line that a person watches while the load runs."""

from __future__ import annotations

from ..._kube.resources import is_true
from ..model import words
from ..model.latency import merged, percentile
from ..model.lines import LoadLine, RecordLine
from .autoscalers.base import Autoscaler
from .view import View

_EVERY_SECONDS = 5


class Progress:
    """Sums up every five seconds of load, and fewer where a stage ends."""

    def __init__(self, view: View, autoscaler: Autoscaler, stages: int) -> None:
        self._view = view
        self._autoscaler = autoscaler
        self._stages = stages  # 0 if their number is unknown.
        self._seconds: list[LoadLine] = []  # Not yet shown.
        self._stage = 1  # The one in which those seconds began.
        self._latest_stage = 1
        self._totals: dict[str, str] = {}  # The last reading of each.

    def after(self, line: RecordLine) -> str | None:
        """Take a line of the generator's or a metric's, and now and then return one to show."""
        if line["type"] == "stage":
            self._latest_stage = line["number"]
        if line["type"] == "metric":
            self._totals[line["name"]] = words.number(line["value"])
        if line["type"] != "load":
            return None
        if not self._seconds:
            self._stage = self._latest_stage
        self._seconds.append(line)
        if len(self._seconds) < _EVERY_SECONDS and self._stage == self._latest_stage:
            return None
        text = self._text(self._seconds)
        self._seconds = []
        return text

    def _text(self, seconds: list[LoadLine]) -> str:
        offered = sum(each["sent"] + each["unsent"] for each in seconds) / len(seconds)
        served = sum(each["ok"] for each in seconds) / len(seconds)
        failed = sum(sum(each["failed"].values()) for each in seconds)
        p95 = percentile(merged(each["latency"] for each in seconds), 95)
        p95_text = "-" if p95 is None else f"{p95:g}"
        ready_nodes = sum(is_true(node, "Ready") for node in self._view.nodes)
        parts = (
            f"{seconds[-1]['second'] + 1:4d} s",
            f"stage {self._stage}/{self._stages}" if self._stages else f"stage {self._stage}",
            f"offered {offered:5.1f}/s",
            f"served {served:5.1f}/s",
            f"failed {failed}",
            f"p95 {p95_text:>5} ms",
            self._autoscaler.progress(self._view),
            *(f"{name} {text}" for name, text in (self._autoscaler.metric_texts(self._view) | self._totals).items()),
            f"nodes {self._view.shown('node', ready_nodes)}",
        )
        return "  ".join(parts)
