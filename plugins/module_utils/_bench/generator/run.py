"""Plays the stages in a Locust environment and reports each second."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import gevent
from gevent.pool import Group
from locust import User, constant_throughput, task
from locust.env import Environment

from ..._task import Clock
from ..profiles import MAX_SECONDS, Stage
from ..request import Request
from .sender import Sender, cause_of
from .tally import OWN_FAULT, Tally, pod_of

# A request this far behind is dropped and counted, so that a stalled generator does not answer with a burst.
_GIVE_UP_SECONDS = 1
_PULSE_SECONDS = 0.02
_PERCENTILES = (50, 66, 75, 80, 90, 95, 98, 99, 99.9, 99.99, 100)


class RequestUser(User):
    """The built-in closed loop: a request a second at most, and the next only after the answer."""

    wait_time = constant_throughput(1)

    @task
    def request(self) -> None:
        run: Run = self.environment.scalebench_run
        # In a greenlet of its own, so that it is still counted if this user is stopped meanwhile.
        run.launch().join()


class Run:
    def __init__(
        self, environment: Environment, request: Request, clock: Clock, emit: Callable[[dict[str, Any]], None]
    ) -> None:
        self.clock = clock
        self._environment = environment
        self._runner = environment.runner
        self._spawn_at_once, self._runner.spawn_users = self._runner.spawn_users, self._spawn_evenly
        self._emit = emit
        self._name = request.parts.path
        self._sender = Sender(request)
        self._in_flight = Group()
        self._tally = Tally(clock.now())  # For a locustfile's test_start hook; the load gets a fresh one.
        environment.scalebench_run = self
        environment.events.request.add_listener(self._on_request)
        environment.events.user_error.add_listener(self._on_user_error)

    def play(self, stages: list[Stage]) -> None:
        """Without stages, the locustfile's shape leads."""
        self._sender.resolve()
        self._set_users(0, 1)  # Locust clears its statistics when it first starts users.
        self._runner.spawning_greenlet.join()
        self._tally = Tally(start := self.clock.now())
        self._emit({"type": "load_start", "at": start, "url": self._environment.host + self._name})
        helpers = [gevent.spawn(each) for each in (self._report, self._take_pulse, self._sender.keep_resolving)]
        end = self._play_stages(stages, start) if stages else self._play_shape(start)
        self._runner.stop()
        self._in_flight.join()
        gevent.killall(helpers)
        while self._tally.has_more or self._tally.next_second < end - start - 1e-6:
            self._report_second()
        self._environment.events.quitting.fire(environment=self._environment, reverse=True)
        self._emit({"type": "load_end", "at": end})

    def launch(self, due: float | None = None) -> gevent.Greenlet:
        """A closed loop's request has no time at which it is due, and counts from when it leaves."""
        return self._in_flight.spawn(self._request, due)

    def _set_users(self, count: int, spawn_rate: float, classes: list[type[User]] | None = None) -> None:
        self._spawn_rate = spawn_rate
        self._runner.start(count, spawn_rate, user_classes=classes)

    def _spawn_evenly(self, counts: dict[str, int], wait: bool = False) -> None:
        """Locust starts a second's users at once. They then stay in step, and each burst stalls the generator."""
        began = self.clock.now()
        for index, name in enumerate(Counter(counts).elements()):
            self._sleep_until(began + index / self._spawn_rate)
            self._spawn_at_once({name: 1}, wait)

    def _request(self, due: float | None) -> None:
        now = self.clock.now()
        due = now if due is None else due
        self._tally.sent(due, now)
        answer = self._sender.send()
        self._environment.events.request.fire(
            request_type="GET",
            name=self._name,
            response_time=(self.clock.now() - due) * 1000,
            response_length=answer.size,
            exception=answer.failure,
            context={},
            answer=answer,
        )

    def _on_request(self, response_time: float | None, exception: Any = None, **extra: Any) -> None:
        now = self.clock.now()
        if answer := extra.get("answer"):
            self._tally.ended(now, response_time, answer.failure, answer.pod)
            return
        # A locustfile's request, of which Locust tells only when it has ended.
        response: Any = extra.get("response")
        status = getattr(response, "status_code", None) or 0
        failure = None if exception is None else f"HTTP {status}" if status >= 400 else _cause(exception)
        pod = None
        if status and not failure:
            pod = pod_of((response.headers or {}).get("x-pod-name"), _body_if_read(response))
        self._tally.sent(now, now)
        self._tally.ended(now, response_time, failure, pod)

    def _on_user_error(self, exception: BaseException, **extra: Any) -> None:
        self._tally.ended(self.clock.now(), None, f"{OWN_FAULT}the locustfile raised {type(exception).__name__}", None)

    def _play_stages(self, stages: list[Stage], start: float) -> float:
        for number, stage in enumerate(stages, 1):
            self._emit({"type": "stage", "at": start, "number": number, **stage.as_data()})
            if stage.users is not None or self._runner.target_user_count:
                self._set_users(stage.users or 0, stage.spawn_rate or max(self._runner.user_count, 1))
            if stage.rate:
                self._pace(start, stage.rate, math.ceil(stage.rate * stage.duration - 1e-9))
            start += stage.duration
            self._sleep_until(start)
        return start

    def _pace(self, start: float, rate: float, count: int) -> None:
        index = 0
        while index < count:
            due = start + index / rate
            self._sleep_until(due)
            behind = self.clock.now() - due
            if behind > _GIVE_UP_SECONDS:
                dropped = min(math.ceil(behind * rate), count - index)
                self._tally.unsent(due, dropped)
                index += dropped
            else:
                self.launch(due)
                index += 1
                gevent.sleep(0)

    def _play_shape(self, start: float) -> float:
        shape = self._environment.shape_class
        shape.reset_time()
        number, last = 0, None
        for second in range(MAX_SECONDS):
            self._sleep_until(start + second)
            if (tick := shape.tick()) is None:
                break
            if tick != last:
                number, last = number + 1, tick
                self._emit(
                    {"type": "stage", "at": self.clock.now(), "number": number, "users": tick[0], "spawn_rate": tick[1]}
                )
                self._set_users(*tick)
        return start + second

    def _sleep_until(self, moment: float) -> None:
        while (left := moment - self.clock.now()) > 0:
            gevent.sleep(left)

    def _take_pulse(self) -> None:
        """A closed loop has no schedule to fall behind, so this shows when the process was kept from running."""
        while True:
            due = self.clock.now() + _PULSE_SECONDS
            gevent.sleep(_PULSE_SECONDS)
            self._tally.stalled(self.clock.now(), self.clock.now() - due)

    def _report(self) -> None:
        while True:
            self._sleep_until(self._tally.start + self._tally.next_second + 1.005)
            self._report_second()

    def _report_second(self) -> None:
        self._emit(self._tally.close_second() | {"locust": self._locust_row()})

    def _locust_row(self) -> dict[str, float]:
        """A row of Locust's history file, under the names that PerfKitBenchmarker gives its columns."""
        total = self._environment.stats.total
        percentiles = _PERCENTILES if total.num_requests else ()
        return {
            "User_Count": self._runner.user_count,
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


def _cause(exception: Any) -> str:
    return cause_of(exception) if isinstance(exception, BaseException) else "failed in the locustfile"


def _body_if_read(response: Any) -> bytes | None:
    """Reading a streamed body here would take it from the locustfile."""
    body = getattr(response, "_cached_content", None) or getattr(response, "_content", None)
    return bytes(body) if isinstance(body, bytes | bytearray) else None
