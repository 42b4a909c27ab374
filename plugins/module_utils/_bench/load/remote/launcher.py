"""What differs between the places where workers run."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Protocol

from ..child import OnLine
from ..engine.protocol import Bundle


class Connection(Protocol):
    """To one worker."""

    def send(self, line: bytes) -> None:
        """Queue a line. Any thread may call this."""

    def diagnosis(self) -> str:
        """What is known of why the worker has ended or is silent."""


class Launcher(Protocol):
    names: list[str]  # Of its workers.

    def launch(self, bundle: Bundle, listeners: Mapping[str, OnLine], stack: ExitStack) -> Mapping[str, Connection]:
        """Start the workers and connect to each. Closing `stack` removes them.

        A worker's listener gets each of its lines, and None when it has gone for good.
        """

    def node_of(self, name: str) -> str | None:
        """The node that a launched worker runs on, if it is in the cluster."""
