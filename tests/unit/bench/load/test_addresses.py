"""A name with several addresses, of which only 127.0.0.1 has a server."""

import socket
import subprocess
import sys

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.addresses import look_up
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.probe import probe
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request

from tests.support.load import serving
from tests.support.playbook import ROOT

SEND_FOUR = """
import locust, socket, sys
from plugins.module_utils._bench.load.engine.answer import Answer
from plugins.module_utils._bench.load.engine.sender import Sender
from plugins.module_utils._bench.model.message import Message
from plugins.module_utils._bench.model.request import Request
socket.getaddrinfo = lambda host, port, *rest: [(socket.AF_INET, 1, 6, "", (f"127.0.0.{n}", port)) for n in (1, 2)]
request = Request(f"http://shop.test:{sys.argv[1]}/")
sender, message = Sender(request), Message(request)
sender.resolve()
for _ in range(4):
    print(sender.send(message, 0, Answer(message, None, None)))
"""


@pytest.fixture
def port():
    with serving() as server:
        yield server.server_port


@pytest.fixture
def resolve_to(monkeypatch):
    def give(*ips):
        def getaddrinfo(host, port, *rest):
            return [(socket.AF_INET6 if ":" in ip else socket.AF_INET, 1, 6, "", (ip, port)) for ip in ips]

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)

    return give


@pytest.mark.parametrize("locustfile", [None, "shop.py"])
@pytest.mark.parametrize("ips", [("127.0.0.1", "127.0.0.2"), ("127.0.0.2", "127.0.0.1")])
def test_the_probe_fails_and_names_the_dead_address(port, resolve_to, ips, locustfile):
    resolve_to(*ips)
    failure = probe(Request(f"http://shop.test:{port}/"), 10, locustfile)
    assert failure["cause"] == "refused"
    assert failure["text"].endswith("(at 127.0.0.2, one of the 2 addresses of shop.test)")


def test_a_family_in_which_nothing_listens_is_left_out(port, resolve_to):
    resolve_to("::1", "127.0.0.1", "127.0.0.1")
    assert [address.ip for address in look_up("shop.test", port)] == ["127.0.0.1"]
    assert probe(Request(f"http://shop.test:{port}/"), 10) is None


def test_under_load_a_failure_names_the_dead_address(port):
    command = [sys.executable, "-c", SEND_FOUR, str(port)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.stdout.splitlines() == ["None", "connection refused at 127.0.0.2"] * 2, done.stderr
