"""How many users one process can have. Standard library only, since the settings are checked by it too."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ...._errors import InputError

# Each is several times what one core keeps up with. Far beyond it, a process falls silent and cannot say why.
MAX_BUILT_IN_USERS = 10_000
MAX_STARTS_A_SECOND = 10_000


def check_users(stages: Iterable[Mapping[str, Any]], processes: int, *, built_in: bool, prefix: str = "") -> None:
    """`built_in` users send a request a second. A locustfile's may mostly wait, so only their starts are limited."""
    before = 0
    for number, stage in enumerate(stages, 1):
        users = stage.get("users", 0)
        if built_in and users > MAX_BUILT_IN_USERS * processes:
            raise InputError(
                f"Stage {number} has {users:,} users, and the limit is {MAX_BUILT_IN_USERS:,} for each process that "
                f"sends load. Use fewer, or at least {math.ceil(users / MAX_BUILT_IN_USERS)} processes "
                f"({prefix}load_workers)."
            )
        if fault := too_many_starts(users - before, stage.get("spawn_rate", 0), processes):
            raise InputError(f"Stage {number} {fault} Lower its spawn_rate, or raise {prefix}load_workers.")
        before = users


def too_many_starts(added_users: int, spawn_rate: float, processes: int) -> str | None:
    """The rest of a sentence, if a change of the users passes the limit."""
    at_once = int(min(added_users, spawn_rate))
    if at_once <= MAX_STARTS_A_SECOND * processes:
        return None
    return f"starts {at_once:,} users at once, and the limit is {MAX_STARTS_A_SECOND:,} a second for each process."
