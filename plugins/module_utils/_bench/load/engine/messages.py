"""Carries Locust's messages as text, in place of its own sockets: a port that anyone could reach, without a key."""

from __future__ import annotations

import base64
from collections.abc import Callable
from types import SimpleNamespace

import locust.runners
from gevent.queue import Queue
from locust.rpc import Message

ASK, ANSWER, TELL = "scalebench_ask", "scalebench_answer", "scalebench_tell"


def as_text(message: Message) -> str:
    return base64.b64encode(message.serialize()).decode()


class Messages:
    """Has the methods of both Locust's client and its server. The runner that is made next uses it."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        self.send = self.send_to_client = send
        self._arrived = Queue()
        locust.runners.rpc = SimpleNamespace(Server=lambda *address: self, Client=lambda *address: self)

    def deliver(self, text: str) -> Message:
        self._arrived.put(message := Message.unserialize(base64.b64decode(text)))
        return message

    def recv(self) -> Message:
        return self._arrived.get()

    def recv_from_client(self) -> tuple[str, Message]:
        message = self.recv()
        return message.node_id, message
