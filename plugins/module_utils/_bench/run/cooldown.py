"""Warns of a load that ends before the autoscaler may scale down."""

from __future__ import annotations

from collections.abc import Iterator

from ..._kube.resources import dig
from ..model.hpa_spec import Spec, stabilization_window
from ..model.lines import ScaledObjectFacts
from ..model.rates import segments
from ..model.stages import Stage

# Up to this share above its last level, the load is taken to be at that level. It is the HPA's default tolerance.
_SAME_LEVEL = 0.1
# Recorded traffic never lies still. A change within this share of its peak is no fall.
_NOISE = 0.05


def cooldown_warning(stages: list[Stage], spec: Spec, keda: ScaledObjectFacts | None = None) -> str | None:
    """None if the load's last, lower part outlasts the scale-down window, or if no scale-down is to be expected."""
    window = stabilization_window(spec, up=False)
    cooldown = _cooldown(stages)
    if cooldown is not None and keda and keda["scales_to_zero"] and not list(_parts(stages))[-1][2]:
        return _short_of_zero(cooldown, keda)
    if cooldown is None or cooldown > window or dig(spec, "behavior", "scaleDown", "selectPolicy") == "Disabled":
        return None
    advice = "replay more of the low traffic" if stages[-1].curve else f"end with a low stage of {window + 60:g} s"
    return (
        f"The load ends {cooldown:.0f} s after its last fall, and the HPA's scale-down window is {window:g} s. "
        f"The run will end before the HPA's last scale-down. To measure that, {advice}."
    )


def _short_of_zero(idle: float, keda: ScaledObjectFacts) -> str | None:
    """KEDA goes to zero whatever the HPA's window, at its first poll after the cooldown."""
    needed = keda["cooldown_period_s"] + keda["polling_interval_s"]
    if idle > needed:
        return None
    return (
        f"The run ends {idle:.0f} s after the load has stopped, and KEDA's cooldown and polling interval take up to "
        f"{needed:g} s. To measure the way back to zero, end with {needed + 60:g} s of rate 0."
    )


def _cooldown(stages: list[Stage]) -> float | None:
    """For how long the load has been at or below its last level when it ends. None if it never was above that."""
    parts = list(_parts(stages))
    noise = _NOISE * max(highest for _, highest, _ in parts) if stages and stages[-1].curve else 0
    seconds = 0.0
    for duration, highest, _ in reversed(parts):
        if highest > parts[-1][2] * (1 + _SAME_LEVEL) + noise:
            return seconds
        seconds += duration
    return None


def _parts(stages: list[Stage]) -> Iterator[tuple[float, float, float]]:
    """The duration, the highest level and the last level of each stretch of the load."""
    for stage in stages:
        if stage.users is not None:
            yield stage.duration, stage.users, stage.users
        for segment in segments(stage.as_data()):
            yield segment.end - segment.start, max(segment.rate, segment.to), segment.to
