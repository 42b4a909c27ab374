"""One process's share of the load: it sends the requests, and counts each second."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import gevent
from gevent.pool import Group
from locust import User, constant_throughput, task
from locust.env import Environment

from ...._task import Clock
from ...model.request import Request
from .sender import Sender, cause_of
from .tally import OWN_FAULT, Tally, pod_of

Data = dict[str, Any]

# A request this far behind is dropped and counted, so that a stalled generator does not answer with a burst.
_GIVE_UP_SECONDS = 1
_PULSE_SECONDS = 0.02
# Of the requests that are due, this many leave before the answers get a turn.
_BATCH = 32


class RequestUser(User):
    """The built-in closed loop: a request a second at most, and the next only after the answer."""

    wait_time = constant_throughput(1)

    @task
    def request(self) -> None:
        share: Share = self.environment.scalebench_share
        # In a greenlet of its own, so that it is still counted if this user is stopped meanwhile.
        share.launch().join()


def sleep_until(clock: Clock, moment: float) -> None:
    while (left := moment - clock.now()) > 0:
        gevent.sleep(left)


class Share:
    """Of `count` processes, the one at `index` takes every `count`th request, so together they keep one schedule."""

    def __init__(
        self, environment: Environment, request: Request, clock: Clock, index: int = 0, count: int = 1
    ) -> None:
        self.spawn_rate = 1.0  # Of all the processes together.
        self._clock = clock
        self._index, self._count = index, count
        self._environment = environment
        self._runner = environment.runner
        self._spawn_at_once, self._runner.spawn_users = self._runner.spawn_users, self._spawn_evenly
        self._name = request.parts.path
        self._sender = Sender(request)
        self._sender.resolve()
        self._in_flight = Group()
        self._tally = Tally(clock.now())  # For a locustfile's test_start hook; the load gets a fresh one.
        environment.scalebench_share = self
        environment.events.request.add_listener(self._on_request)
        environment.events.user_error.add_listener(self._on_user_error)

    def play(
        self, stages: list[Data], start: float, await_end: Callable[[], float], report: Callable[[Data], None]
    ) -> None:
        """Returns when every request has ended and every second is reported."""
        self._tally = tally = Tally(start)
        sleep_until(self._clock, start)
        helpers = [
            gevent.spawn(self._report, report),
            *map(gevent.spawn, (self._take_pulse, self._sender.keep_resolving)),
        ]
        for stage in stages:
            if rate := stage.get("rate"):
                self._pace(start, rate, math.ceil(rate * stage["duration"] - 1e-9))
            start += stage["duration"]
        end = await_end()
        self._runner.stop()
        self._in_flight.join()
        gevent.killall(helpers)
        while tally.has_more or tally.next_second < end - tally.start - 1e-6:
            report(tally.close_second())
        self._environment.events.quitting.fire(environment=self._environment, reverse=True)

    def launch(self, due: float | None = None) -> gevent.Greenlet:
        """A closed loop's request has no time at which it is due, and counts from when it leaves."""
        return self._in_flight.spawn(self._request, due)

    def _spawn_evenly(self, counts: dict[str, int], wait: bool = False) -> None:
        """Locust starts a second's users at once. They then stay in step, and each burst stalls the generator."""
        began, names = self._clock.now(), list(Counter(counts).elements())
        for number, name in enumerate(names):
            apart = min(self._count / self.spawn_rate, 1 / len(names))
            sleep_until(self._clock, began + (number + self._index / self._count) * apart)
            self._spawn_at_once({name: 1}, wait)

    def _request(self, due: float | None) -> None:
        now = self._clock.now()
        due = now if due is None else due
        self._tally.sent(due, now)
        answer = self._sender.send()
        self._environment.events.request.fire(
            request_type="GET",
            name=self._name,
            response_time=(self._clock.now() - due) * 1000,
            response_length=answer.size,
            exception=answer.failure,
            context={},
            answer=answer,
        )

    def _on_request(self, response_time: float | None, exception: Any = None, **extra: Any) -> None:
        now = self._clock.now()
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
        self._tally.ended(self._clock.now(), None, f"{OWN_FAULT}the locustfile raised {type(exception).__name__}", None)

    def _pace(self, start: float, rate: float, total: int) -> None:
        ours = range(self._index, total, self._count)
        done = 0
        while done < len(ours):
            due = start + ours[done] / rate
            sleep_until(self._clock, due)
            behind = self._clock.now() - due
            if behind > _GIVE_UP_SECONDS:
                dropped = min(math.ceil(behind * rate / self._count), len(ours) - done)
                self._tally.unsent(due, dropped)
                done += dropped
            else:
                self.launch(due)
                done += 1
                if done % _BATCH == 0:
                    gevent.sleep(0)

    def _take_pulse(self) -> None:
        """A closed loop has no schedule to fall behind, so this shows when the process was kept from running."""
        while True:
            due = self._clock.now() + _PULSE_SECONDS
            gevent.sleep(_PULSE_SECONDS)
            self._tally.stalled(self._clock.now(), self._clock.now() - due)

    def _report(self, report: Callable[[Data], None]) -> None:
        while True:
            sleep_until(self._clock, self._tally.start + self._tally.next_second + 1.005)
            report(self._tally.close_second())


def _cause(exception: Any) -> str:
    return cause_of(exception) if isinstance(exception, BaseException) else "failed in the locustfile"


def _body_if_read(response: Any) -> bytes | None:
    """Reading a streamed body here would take it from the locustfile."""
    body = getattr(response, "_cached_content", None) or getattr(response, "_content", None)
    return bytes(body) if isinstance(body, bytes | bytearray) else None
