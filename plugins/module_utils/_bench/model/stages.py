"""Load profiles: stages as data, the shipped ones, and the user's."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..._yaml import read_bytes, typed_documents

MAX_STAGES = 1000
MAX_SECONDS = 24 * 3600
MAX_LOAD = 100_000

_NUMBER = r"\d+(?:\.\d+)?"
_DURATION = re.compile(rf"(?:({_NUMBER})\s*h)?\s*(?:({_NUMBER})\s*m(?:in)?)?\s*(?:({_NUMBER})\s*s(?:ec)?)?")


@dataclass(frozen=True)
class Stage:
    """Open loop at `rate` requests a second, or closed loop with `users`.

    As it begins it may `drain` a node (true, or a name) or `evict` pods (a number, or a share such as "50%").
    """

    duration: float
    rate: float | None = None
    users: int | None = None
    spawn_rate: float | None = None
    drain: bool | str | None = None
    evict: int | str | None = None

    @property
    def disrupts(self) -> bool:
        return bool(self.drain or self.evict)

    def as_data(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def _rates(*stages: tuple[int, int]) -> list[dict[str, int]]:
    return [{"duration": duration, "rate": rate} for duration, rate in stages]


SHIPPED = {
    "quick": _rates((10, 2), (60, 30), (70, 1)),
    "step": _rates((60, 2), (300, 30), (240, 2)),
    "spike": _rates((60, 2), (30, 60), (210, 2)),
    "rampup": [
        {"duration": duration, "users": users}
        for duration, users in ((60, 1), (300, 20), (60, 40), (60, 60), (60, 90), (120, 120), (120, 150), (120, 1))
    ],
}


def read_profile(path: str) -> Any:
    """A YAML or JSON file that holds a list of stages, bare or under `stages`."""
    found = typed_documents(read_bytes(path), path)
    if len(found) != 1:
        raise InputError(f"{path} must hold one list of stages, and holds {len(found)} documents.")
    content = found[0]
    if isinstance(content, Mapping):
        if unknown := [key for key in content if key != "stages"]:
            raise InputError(f"{path} has the unknown key {unknown[0]}. {nearest(unknown[0], ['stages'])}")
        content = content.get("stages")
    if not content:
        raise InputError(f"{path} holds no stages.")
    return content


def stages_of(data: Any, locustfile: str | None, origin: str = "stages") -> list[Stage]:
    """The stages of a run. There are none where a locustfile's own shape is to give them."""
    if locustfile and not data:
        return []
    stages = _parse(data, origin)
    if locustfile and any(stage.rate is not None for stage in stages):
        raise InputError(f"A locustfile's users set their own pace, so every stage of {origin} needs users, not rate.")
    return stages


def _parse(data: Any, origin: str) -> list[Stage]:
    if not isinstance(data, list) or not data:
        raise InputError(f"{origin} must be a list of stages, such as [{{duration: 60, rate: 20}}].")
    if len(data) > MAX_STAGES:
        raise InputError(f"{origin} has {len(data)} stages; the limit is {MAX_STAGES}.")
    stages = [_stage(each, f"Stage {number} of {origin}") for number, each in enumerate(data, 1)]
    if sum(stage.duration for stage in stages) > MAX_SECONDS:
        raise InputError(f"{origin} lasts longer than the limit of {MAX_SECONDS // 3600} hours.")
    if not any(stage.rate or stage.users for stage in stages):
        raise InputError(f"{origin} offers no load: every stage is at 0.")
    return stages


def _stage(data: Any, where: str) -> Stage:
    if not isinstance(data, Mapping):
        raise InputError(f"{where} must be a dictionary, such as {{duration: 60, rate: 20}}.")
    keys = Stage.__annotations__
    if unknown := [key for key in data if key not in keys]:
        raise InputError(f"{where} has the unknown key {unknown[0]}. {nearest(unknown[0], keys)}")
    given = {key: value for key, value in data.items() if value not in (None, "")}
    if "duration" not in given:
        raise InputError(f"{where} has no duration.")
    if ("rate" in given) == ("users" in given):
        raise InputError(f"{where} needs either rate (requests a second) or users, and not both.")
    duration = _seconds(given["duration"], f"{where}: duration")
    disruption = _disruption(given, where)
    if "rate" in given:
        if "spawn_rate" in given:
            raise InputError(f"{where} has spawn_rate, which goes with users and not with rate.")
        return Stage(duration, rate=_number(given["rate"], f"{where}: rate", 0, MAX_LOAD), **disruption)
    users = _number(given["users"], f"{where}: users", 0, MAX_LOAD)
    if users != int(users):
        raise InputError(f"{where}: users must be a whole number, not {users:g}.")
    spawn_rate = _number(given.get("spawn_rate", 100), f"{where}: spawn_rate", 0.01, MAX_LOAD)
    return Stage(duration, users=int(users), spawn_rate=spawn_rate, **disruption)


def _disruption(given: Mapping[str, Any], where: str) -> dict[str, Any]:
    drain, evict = (str(given.get(key, "")).strip() for key in ("drain", "evict"))
    if drain.lower() in ("false", "no"):
        drain = ""
    if drain and evict:
        raise InputError(f"{where} has both drain and evict. Give each a stage of its own.")
    if drain.lower() in ("true", "yes"):
        return {"drain": True}
    if drain and not re.fullmatch(r"[a-z][a-z0-9.-]{0,252}|\d+[a-z.-][a-z0-9.-]*", drain):
        raise InputError(f"{where}: drain must be true or the name of a node, not {drain!r}.")
    if not evict:
        return {"drain": drain or None}
    if share := re.fullmatch(rf"({_NUMBER})\s*%", evict):
        return {"evict": f"{_number(share[1], f'{where}: evict, in percent,', 0.01, 100):g}%"}
    if not re.fullmatch(r"[1-9]\d{0,5}", evict):
        raise InputError(f"{where}: evict must be a share such as 50%, or a number of pods, not {evict!r}.")
    return {"evict": int(evict)}


def _seconds(value: Any, what: str) -> float:
    if isinstance(value, str) and value.strip() and (match := _DURATION.fullmatch(value.strip().lower())):
        value = sum(float(part or 0) * unit for part, unit in zip(match.groups(), (3600, 60, 1), strict=True))
    return _number(value, f"{what} (seconds, or such as 90s or 2m)", 1, MAX_SECONDS)


def _number(value: Any, what: str, low: float, high: float) -> float:
    try:
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not low <= number <= high:
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}.")
    return number
