"""Makes a Locust environment, with a user's locustfile if there is one, and gives it the run's settings."""

from __future__ import annotations

import functools
import traceback
from typing import Any

import locust
from locust import FastHttpUser, HttpUser, LoadTestShape, User
from locust.argument_parser import get_parser
from locust.env import Environment
from locust.util.load_locustfile import load_locustfile

from ...._errors import InputError
from ...model.request import Request
from .share import RequestUser


def environment_of(locustfile: str | None, *, has_stages: bool) -> Environment:
    users, shape = _load(locustfile, has_stages=has_stages) if locustfile else ([RequestUser], None)
    return Environment(
        user_classes=users,
        shape_class=shape,
        locustfile=locustfile,
        events=locust.events,
        parsed_options=get_parser(default_config_files=[]).parse_args([], env_vars={}),
    )


def initialise(environment: Environment, request: Request) -> None:
    """Once the environment has its runner, and the workload's address is known."""
    environment.host = environment.parsed_options.host = request.origin
    if environment.locustfile:
        _set_defaults(request)
        environment.stop_timeout = (
            request.request_timeout + 1
        )  # A stopped user ends its request, so that it is counted.
    environment.events.init.fire(environment=environment, runner=environment.runner, web_ui=None)


def _load(path: str, *, has_stages: bool) -> tuple[list[type[User]], LoadTestShape | None]:
    try:
        users, shapes = load_locustfile(path)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - the user's code may raise anything
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError(f"Cannot load {path}{where}: {type(error).__name__}: {error}") from None
    if not users:
        raise InputError(f"{path} defines no Locust User class.")
    if shapes and has_stages:
        raise InputError(f"{path} has a LoadTestShape, and stages are given as well. Remove one of the two.")
    if len(shapes) != 1 and not has_stages:
        raise InputError(f"{path} needs one LoadTestShape, or stages with users in hpa_bench_stages.")
    return list(users.values()), shapes[0] if shapes else None


def _set_defaults(request: Request) -> None:
    """Left alone, Locust keeps connections, which pins load to the old pods, and HttpUser waits for ever."""
    headers = ({} if request.keep_alive else {"Connection": "close"}) | request.given_headers
    FastHttpUser.default_headers = headers
    FastHttpUser.network_timeout = FastHttpUser.connection_timeout = request.request_timeout
    FastHttpUser.insecure = not request.validate_url_certs
    original = HttpUser.__init__

    def with_defaults(user: HttpUser, *args: Any, **kwargs: Any) -> None:
        original(user, *args, **kwargs)
        user.client.headers.update(headers)
        user.client.verify = request.validate_url_certs
        user.client.request = functools.partial(user.client.request, timeout=request.request_timeout)

    HttpUser.__init__ = with_defaults
