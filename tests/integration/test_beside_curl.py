"""The latency of the generator and of both of Locust's clients beside curl's, over each kind of connection.

A busy machine only adds time, so the quickest request of each is compared. What this looks for is a delay that every
request has, such as the 40 ms for which a write waits on an acknowledgement.
"""

import contextlib
import ssl
import subprocess

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage

from tests.support.load import Played
from tests.support.shop import shop

SERVER_MS = 20
MARGIN_MS = 20
REQUESTS = 20
CONNECTIONS = {"plain": None, "1.2": ssl.TLSVersion.TLSv1_2, "1.3": ssl.TLSVersion.TLSv1_3}
# Each request is a new user's first, unless connections are kept.
LOCUSTFILE = """
from locust import *
from locust.exception import StopUser
def buy(user):
    user.client.post(user.url, data={body!r}, name=type(user).__name__)
    if not {keep_alive}:
        raise StopUser
for kind, url in {urls!r}.items():
    for name in ("HttpUser", "FastHttpUser"):
        globals()[name + kind] = type(name + kind, (globals()[name],), dict(url=url, tasks=[buy]))
"""


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", path]
    subprocess.run(
        ["openssl", "req", "-x509", *key, "-subj", "/CN=shop", "-out", path], check=True, capture_output=True
    )
    return path


def tls_context(version, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    context.maximum_version = version
    context.num_tickets = 0  # A ticket would acknowledge the handshake's last write, and hide that delay.
    return context


def curls_quickest_ms(url, body, keep_alive):
    command = ["curl", "--disable", "--silent", "--insecure", "--http1.1", "--noproxy", "*", "--max-time", "30"]
    command += ["--write-out", "%{stderr}%{time_total}\n", "--data-binary", body]
    command += [] if keep_alive else ["--header", "Connection: close"]
    runs = [[url] * REQUESTS] if keep_alive else [[url]] * REQUESTS
    times = "".join(subprocess.run(command + urls, check=True, capture_output=True, text=True).stderr for urls in runs)
    return min(map(float, times.split())) * 1000


@pytest.fixture(scope="module")
def urls(certificate):
    with contextlib.ExitStack() as stack:
        servers = {
            kind: stack.enter_context(shop(version and tls_context(version, certificate)))
            for kind, version in CONNECTIONS.items()
        }
        yield {kind: f"{server.url}/checkout?wait={SERVER_MS / 1000}" for kind, server in servers.items()}


@pytest.fixture(scope="module", params=[False, True], ids=["new", "kept"])
def keep_alive(request):
    return request.param


@pytest.fixture(scope="module")
def body(keep_alive):
    return "a" * (20_000 if keep_alive else 100)  # TLS writes the larger one in two parts.


@pytest.fixture(scope="module")
def curls_ms(urls, body, keep_alive):
    return {kind: curls_quickest_ms(url, body, keep_alive) for kind, url in urls.items()}


def check(played, name, curl_ms):
    parts = [second["endpoints"][name] for second in played.seconds if name in second.get("endpoints", {})]
    quickest = min(float(milliseconds) for part in parts for milliseconds in part["latency"])
    assert played.total("failed") == {}
    assert SERVER_MS <= quickest <= curl_ms + MARGIN_MS, name


@pytest.mark.parametrize("kind", CONNECTIONS)
def test_the_generators_latency_agrees_with_curls(urls, body, keep_alive, curls_ms, kind):
    requests = [{"name": "checkout", "method": "POST", "weight": 1, "body": body}]
    stage = Stage(1, rate=REQUESTS)
    played = Played(urls[kind], stage, requests=requests, keep_alive=keep_alive, validate_url_certs=False)
    check(played, "checkout", curls_ms[kind])


def test_a_locustfiles_latency_agrees_with_curls(urls, body, keep_alive, curls_ms, tmp_path):
    (path := tmp_path / "shop.py").write_text(LOCUSTFILE.format(urls=urls, body=body, keep_alive=keep_alive))
    stage = Stage(2, rate=24)
    played = Played(urls["1.3"], stage, locustfile=str(path), keep_alive=keep_alive, validate_url_certs=False)
    for kind in CONNECTIONS:
        for client in ("HttpUser", "FastHttpUser"):
            check(played, client + kind, curls_ms[kind])
