"""Leads a run through its stages, and plays it alone where there are no workers."""

from __future__ import annotations

import time
from collections.abc import Callable

import gevent
from locust import User
from locust.env import Environment

from ...._task import Clock
from ...model.request import Request
from .locustfile import initialise
from .share import Data, Share, sleep_until

Emit = Callable[[Data], None]
SetUsers = Callable[[int, float, list[type[User]] | None], None]

_PERCENTILES = (50, 66, 75, 80, 90, 95, 98, 99, 99.9, 99.99, 100)
# Locust keeps a count for every second of the run, and looks back at most this far.
_RECENT_SECONDS = 30


class Lead:
    """Announces each stage and sets its users. Without stages, the locustfile's shape gives them."""

    def __init__(self, environment: Environment, plan: Data, clock: Clock, emit: Emit, set_users: SetUsers) -> None:
        self._environment, self._plan = environment, plan
        self._clock, self._emit, self._set_users = clock, emit, set_users

    def play(self, request: Request, start: float) -> float:
        """Returns the load's end, once that has come."""
        sleep_until(self._clock, start)
        self._emit({"type": "load_start", "at": start, "url": request.origin + request.parts.path})
        return self._play_stages(start) if self._plan["stages"] else self._play_shape(start)

    def _play_stages(self, start: float) -> float:
        users = 0
        for number, stage in enumerate(self._plan["stages"], 1):
            self._emit({"type": "stage", "at": start, "number": number, **stage})
            if "users" in stage or users:
                self._set_users(stage.get("users", 0), stage.get("spawn_rate") or max(users, 1), None)
            users = stage.get("users", 0)
            start += stage["duration"]
            sleep_until(self._clock, start)
        return start

    def _play_shape(self, start: float) -> float:
        shape = self._environment.shape_class
        shape.reset_time()
        number, last = 0, None
        for second in range(self._plan["max_seconds"]):
            sleep_until(self._clock, start + second)
            if (tick := shape.tick()) is None:
                break
            if tick != last:
                number, last = number + 1, tick
                users, spawn_rate, classes = tick[0], tick[1], tick[2] if len(tick) > 2 else None
                now = self._clock.now()
                self._emit({"type": "stage", "at": now, "number": number, "users": users, "spawn_rate": spawn_rate})
                self._set_users(users, spawn_rate, classes)
        return start + second


def play_alone(environment: Environment, plan: Data, request: Request, clock: Clock, emit: Emit) -> None:
    runner = environment.create_local_runner()
    initialise(environment, request)
    share = Share(environment, request, clock)

    def set_users(count: int, spawn_rate: float, classes: list[type[User]] | None) -> None:
        share.spawn_rate = spawn_rate
        runner.start(count, spawn_rate, user_classes=classes)

    set_users(0, 1, None)  # Locust clears its statistics when it first starts users.
    runner.spawning_greenlet.join()
    start = clock.now()
    leading = gevent.spawn(Lead(environment, plan, clock, emit, set_users).play, request, start)
    gevent.sleep(0)
    share.play(
        plan["stages"],
        start,
        leading.get,
        lambda line: emit(line | {"locust": locust_row(environment, runner.user_count)}),
    )
    emit({"type": "load_end", "at": leading.get()})


def locust_row(environment: Environment, users: int) -> dict[str, float]:
    """A row of Locust's history file, under the names that PerfKitBenchmarker gives its columns."""
    total = environment.stats.total
    percentiles = _PERCENTILES if total.num_requests else ()
    if int(time.time()) % _RECENT_SECONDS == 0:
        _forget_old_seconds(environment)
    return {
        "User_Count": users,
        "Requests_per_s": round(total.current_rps, 6),
        "Failures_per_s": round(total.current_fail_per_sec, 6),
        **{f"{each}p": int(total.get_response_time_percentile(each / 100) or 0) for each in percentiles},
        "Total_Request_Count": total.num_requests,
        "Total_Failure_Count": total.num_failures,
        "Total_Median_Response_Time": round(total.median_response_time, 3),
        "Total_Average_Response_Time": round(total.avg_response_time, 3),
        "Total_Min_Response_Time": round(total.min_response_time or 0, 3),
        "Total_Max_Response_Time": round(total.max_response_time, 3),
        "Total_Average_Content_Size": round(total.avg_content_length, 3),
    }


def _forget_old_seconds(environment: Environment) -> None:
    stats = environment.stats
    oldest = (stats.last_request_timestamp or 0) - _RECENT_SECONDS
    for entry in (stats.total, *stats.entries.values()):
        for counts in (entry.num_reqs_per_sec, entry.num_fail_per_sec):
            for second in [second for second in counts if second < oldest]:
                del counts[second]
