import queue
import socket
import threading

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.wire import Wire


@pytest.mark.parametrize("passed", [0, 3, 8, 11, 1000])
def test_lines_arrive_once_and_in_order_wherever_a_connection_breaks(passed):
    arrived = queue.SimpleQueue()
    sender, receiver = Wire(print), Wire(arrived.put)
    for text in (b"a b", b"c", b"d"):
        sender.send(text)
    (first, tap), (pipe, second) = socket.socketpair(), socket.socketpair()
    threading.Thread(target=sender.carry, args=(first,), daemon=True).start()
    with tap, pipe:
        pipe.sendall(tap.recv(1000)[:passed])
    receiver.carry(second)
    sender.send(b"e")
    for wire, end in zip((sender, receiver), ends := socket.socketpair(), strict=True):
        threading.Thread(target=wire.carry, args=(end,), daemon=True).start()
    assert [arrived.get(timeout=30) for _ in range(4)] == [b"a b", b"c", b"d", b"e"]
    ends[0].shutdown(socket.SHUT_RDWR)
