"""Makes a Locust environment, with a user's locustfile if there is one, and gives it the run's settings."""

from __future__ import annotations

import re
import traceback

import locust
from locust import FastHttpUser, HttpUser, LoadTestShape, User
from locust.argument_parser import get_parser
from locust.env import Environment
from locust.util.load_locustfile import load_locustfile

from ...._errors import InputError
from ...model.request import Request
from . import client_patches
from .closed_loop import RequestUser
from .lifecycle import watch_hooks

# Such as localhost:50051.
_HOST_AND_PORT = re.compile(r"[^/]+:\d+")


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
    """Apply the request's settings and run the `init` hooks. The environment must have its runner."""
    environment.host = environment.parsed_options.host = request.origin
    if environment.locustfile:
        _set_up_clients(environment.user_classes, request)
        # A stopped user gets the time to end its request, so that it is counted.
        environment.stop_timeout = request.request_timeout + 1
    environment.events.init.fire(environment=environment, runner=environment.runner, web_ui=None)
    watch_hooks(environment)


def _set_up_clients(user_classes: list[type[User]], request: Request) -> None:
    # Locust keeps connections by default, which pins the load to the old pods.
    headers = ({} if request.keep_alive else {"Connection": "close"}) | request.given_headers
    client_patches.set_client_defaults(headers, request.request_timeout, verify=request.validate_url_certs)
    client_patches.close_connections_as_announced()
    client_patches.send_without_delay()
    if request.parts.scheme == "https":
        client_patches.share_tls_contexts()
    address = request.parts.netloc if request.parts.port else f"{request.parts.netloc}:{request.address[1]}"
    for user_class in user_classes:
        # A client such as gRPC's cannot use a URL.
        if _HOST_AND_PORT.fullmatch(user_class.host or "") and not issubclass(user_class, HttpUser | FastHttpUser):
            client_patches.set_host(user_class, address)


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
        raise InputError(f"{path} needs one LoadTestShape, or stages in hpa_bench_stages.")
    return list(users.values()), shapes[0] if shapes else None
