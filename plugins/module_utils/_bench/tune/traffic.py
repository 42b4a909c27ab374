"""The load of a simulation, second by second."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._errors import InputError
from ..analysis.requests import offered_in
from ..analysis.timeline import Timeline
from ..model.rates import planned_rate
from ..model.stages import Stage
from .rules import Array


@dataclass(frozen=True)
class Traffic:
    rates: Array  # Requests a second. For users, what they would send if no answer took over a second.
    is_random: Array  # Whether the arrivals are a Poisson process.
    is_users: Array

    @property
    def seconds(self) -> int:
        return len(self.rates)

    @classmethod
    def planned(cls, stages: Iterable[Stage]) -> Traffic:
        stages = list(stages)
        if any(stage.disrupts for stage in stages):
            raise InputError("A drain or an eviction cannot be simulated. Leave them out of the stages.")
        return cls._of((stage.as_data(), stage.duration) for stage in stages)

    @classmethod
    def recorded(cls, timeline: Timeline) -> Traffic:
        """A run's stages, as far as it got. Of a locustfile only the requests that it sent are known."""
        if not timeline.record.header["settings"].get("locustfile"):
            return cls._of((stage, end - stage["at"]) for stage, end in timeline.stages())
        sent = np.array([offered_in(line) for line in timeline.record.load[: timeline.whole_seconds]], float)
        return cls(sent, np.zeros(len(sent), bool), np.zeros(len(sent), bool))

    @classmethod
    def _of(cls, stages: Iterable[tuple[Mapping[str, Any], float]]) -> Traffic:
        seconds: list[tuple[float, bool, bool]] = []
        start = users = 0.0
        for stage, duration in stages:
            for second in range(len(seconds), round(start + duration)):
                pace = stage.get("spawn_rate", np.inf)
                users = min(max(stage.get("users", 0), users - pace), users + pace)
                rate = users + planned_rate(stage, second + 0.5 - start)
                seconds.append((rate, stage.get("arrivals") == "poisson", "users" in stage))
            start += duration
        rates, is_random, is_users = np.array(seconds, float).reshape(-1, 3).T
        return cls(rates, is_random > 0, is_users > 0)

    def requests_until(self, seconds: Array) -> Array:
        """The integral of the rate."""
        return np.asarray(np.interp(seconds, np.arange(self.seconds + 1), np.append(0, self.rates.cumsum())))

    def peak(self, over: int) -> float:
        """The highest mean rate of that many seconds."""
        over = min(over, self.seconds)
        return float(np.convolve(self.rates, np.ones(over) / over, "valid").max())
