"""The stages of a load profile, and the shipped profiles. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, Required, TypedDict, cast

from ..._errors import InputError
from ..._kube.labels import DNS_SUBDOMAIN
from ..._names import nearest
from ..._values import PERCENT, SECONDS, Range, as_boolean, number, whole_number

MAX_STAGES = 1000
MAX_SECONDS = 24 * 3600
MAX_LOAD = 100_000
ARRIVALS = ("even", "poisson")
SEEDS = Range(0, 2**32)

_DEFAULT_SPAWN_RATE = 100


class StageData(TypedDict, total=False):
    """A stage as it is recorded, and as it is sent to the generator. Unset fields are left out."""

    duration: Required[float]
    rate: float
    to: float
    curve: list[list[float]]
    arrivals: Literal["poisson"]
    seed: int
    users: int
    spawn_rate: float
    drain: bool | str
    evict: int | str


@dataclass(frozen=True)
class Stage:
    """Open loop at `rate` requests a second, or closed loop with `users`.

    The rate may ramp `to` another, or follow the `curve` of a traffic file. `StageLine` describes the fields.
    As it begins it may `drain` a node (true, or a name) or `evict` pods (a number, or a share such as "50%").
    """

    duration: float
    rate: float | None = None
    users: int | None = None
    spawn_rate: float | None = None
    drain: bool | str | None = None
    evict: int | str | None = None
    to: float | None = None
    curve: list[list[float]] | None = None
    arrivals: Literal["poisson"] | None = None
    seed: int | None = None

    @property
    def disrupts(self) -> bool:
        return bool(self.drain or self.evict)

    def as_data(self) -> StageData:
        return cast(StageData, {key: value for key, value in vars(self).items() if value is not None})


def duration_of(stages: Iterable[Stage]) -> float:
    return sum(stage.duration for stage in stages)


def _rates(*stages: tuple[int, int]) -> list[StageData]:
    return [{"duration": duration, "rate": rate} for duration, rate in stages]


def _users(*stages: tuple[int, int]) -> list[StageData]:
    return [{"duration": duration, "users": users} for duration, users in stages]


SHIPPED = {
    "quick": _rates((10, 2), (60, 30), (70, 1)),
    "step": _rates((60, 2), (300, 30), (240, 2)),
    "spike": _rates((60, 2), (30, 60), (210, 2)),
    "rampup": _users((60, 1), (300, 20), (60, 40), (60, 60), (60, 90), (120, 120), (120, 150), (120, 1)),
}


def stages_of(data: Any, locustfile: str | None, origin: str = "stages") -> list[Stage]:
    """The checked stages of a run. There are none where a locustfile's LoadTestShape is to give them."""
    if locustfile and not data:
        return []
    return _read_stages(data, origin)


def _read_stages(data: Any, origin: str) -> list[Stage]:
    if not isinstance(data, list) or not data:
        raise InputError(f"{origin} must be a list of stages, such as [{{duration: 60, rate: 20}}].")
    if len(data) > MAX_STAGES:
        raise InputError(f"{origin} has {len(data)} stages; the limit is {MAX_STAGES}.")
    stages: list[Stage] = []
    for position, each in enumerate(data, 1):
        stages.append(_read_stage(each, f"Stage {position} of {origin}", stages[-1] if stages else None))
    if duration_of(stages) > MAX_SECONDS:
        raise InputError(f"{origin} lasts longer than the limit of {MAX_SECONDS // 3600} hours.")
    if not any(stage.rate or stage.to or stage.users for stage in stages):
        raise InputError(f"{origin} offers no load: every stage is at 0.")
    return stages


def _read_stage(data: Any, where: str, previous: Stage | None) -> Stage:
    if not isinstance(data, Mapping):
        raise InputError(f"{where} must be a dictionary, such as {{duration: 60, rate: 20}}.")
    known = [each.name for each in fields(Stage) if each.name != "curve"]  # Only a traffic file gives a curve.
    for key in data:
        if key not in known:
            raise InputError(f"{where} has the unknown key {key}. {nearest(key, known)}")
    given = {key: value for key, value in data.items() if value not in (None, "")}
    if "to" in given and "rate" not in given and "users" not in given:
        given["rate"] = _last_rate(previous, where)
    stage = _read_load(given, where)
    drain = _read_drain(str(given.get("drain", "")).strip(), where)
    evict = _read_evict(str(given.get("evict", "")).strip(), where)
    if drain and evict:
        raise InputError(f"{where} has both drain and evict. Give each a stage of its own.")
    return replace(stage, drain=drain, evict=evict)


def _read_load(given: Mapping[str, Any], where: str) -> Stage:
    if "duration" not in given:
        raise InputError(f"{where} has no duration.")
    if ("rate" in given) == ("users" in given):
        raise InputError(f"{where} needs either rate (requests a second) or users, and not both.")
    duration = number(given["duration"], f"{where}: duration", Range(1, MAX_SECONDS), SECONDS)
    if "rate" in given:
        if "spawn_rate" in given:
            raise InputError(f"{where} has spawn_rate, which goes with users and not with rate.")
        return _read_open_loop(given, duration, where)
    for key in ("to", "arrivals", "seed"):
        if key in given:
            raise InputError(
                f"{where} has {key}, which goes with rate. Users ramp by spawn_rate and set their own pace."
            )
    users = whole_number(given["users"], f"{where}: users", Range(0, MAX_LOAD))
    spawn_rate = number(given.get("spawn_rate", _DEFAULT_SPAWN_RATE), f"{where}: spawn_rate", Range(0.01, MAX_LOAD))
    return Stage(duration, users=users, spawn_rate=spawn_rate)


def _last_rate(previous: Stage | None, where: str) -> float:
    """A ramp without a rate begins where the stage before it ended."""
    if previous is None:
        return 0
    if previous.rate is None:
        raise InputError(f"{where} follows a stage with users, so it needs the rate at which its ramp begins.")
    return previous.rate if previous.to is None else previous.to


def _read_open_loop(given: Mapping[str, Any], duration: float, where: str) -> Stage:
    rate = number(given["rate"], f"{where}: rate", Range(0, MAX_LOAD))
    to = number(given.get("to", rate), f"{where}: to", Range(0, MAX_LOAD))
    arrivals = str(given.get("arrivals", "even")).strip().lower()
    if arrivals not in ARRIVALS:
        raise InputError(f"{where}: arrivals must be even or poisson, not {given['arrivals']!r}.")
    seed = whole_number(given["seed"], f"{where}: seed", SEEDS) if "seed" in given else None
    return with_arrivals(Stage(duration, rate, to=None if to == rate else to), arrivals, seed, where)


def with_arrivals(stage: Stage, arrivals: str, seed: int | None, where: str) -> Stage:
    """Defaults are left unset, so that a stage which states them is the same stage."""
    if arrivals == "poisson":
        return replace(stage, arrivals="poisson", seed=seed or None)
    if seed is not None:
        raise InputError(f"{where} has a seed, which goes with arrivals: poisson.")
    return stage


def _read_drain(text: str, where: str) -> bool | str | None:
    if not text:
        return None
    # Only a whole word is a boolean here: `n` may be a node, and `1` may be meant as a count.
    is_word = text.isalpha() and len(text) > 1
    if is_word and as_boolean(text) is not None:
        return as_boolean(text) or None
    if text.isdigit() or not re.fullmatch(DNS_SUBDOMAIN, text):
        raise InputError(f"{where}: drain must be true or the name of a node, not {text!r}.")
    return text


def _read_evict(text: str, where: str) -> int | str | None:
    if not text:
        return None
    if text.endswith("%"):
        percent = number(text, f"{where}: evict", Range(0.01, 100), PERCENT)
        return f"{percent:g}%"
    if not re.fullmatch(r"[1-9]\d{0,5}", text):
        raise InputError(f"{where}: evict must be a share such as 50%, or a number of pods, not {text!r}.")
    return int(text)
