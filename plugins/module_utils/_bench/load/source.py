"""The load that a module's options ask for: `stages`, or the replay of `traffic`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..._errors import InputError
from ..model.secrets import digest
from ..model.stages import Stage, stages_of
from ..model.traffic import TRAFFIC, Traffic
from .traffic.replay import replay_of


@dataclass(frozen=True)
class Load:
    stages: list[Stage]  # None at all if a locustfile's shape gives them.
    traffic: dict[str, Any] | None = None  # The checked setting.
    description: str | None = None  # How its file was read.

    @property
    def stage_settings(self) -> list[dict[str, Any]]:
        """The stages for a plan, a record's first line and a run's identity.

        A curve may have a point for each second of a day, so its digest stands for it. The `stage` line has it whole.
        """
        found: list[dict[str, Any]] = [dict(stage.as_data()) for stage in self.stages]
        for stage in found:
            if "curve" in stage:
                stage["curve_digest"] = digest(stage.pop("curve"))
        return found


def load_of(params: Mapping[str, Any], prefix: str = "") -> Load:
    """`prefix` makes the settings' names those that the user knows."""
    if not params.get("traffic"):
        return Load(stages_of(params.get("stages"), params.get("locustfile"), f"{prefix}stages"))
    if params.get("stages"):
        raise InputError(f"{prefix}stages and {prefix}traffic both give the load. Set only one.")
    given = TRAFFIC.read(params["traffic"], f"{prefix}traffic")
    replay = replay_of(Traffic(**given, option=f"{prefix}traffic"))
    return Load([replay.stage], given, replay.description)
