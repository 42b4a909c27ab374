"""The latency of the generator and of both of Locust's clients beside curl's, over each kind of connection.

A busy machine only adds time, so the quickest request of each is compared. What this looks for is a delay that every
request has, such as the 40 ms for which a write waits on an acknowledgement.
"""

import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage

from tests.support.load import Played
from tests.support.shop import shop

SERVER_MS = 20
MARGIN_MS = 20
REQUESTS = 20
# Each request is a new user's first, unless connections are kept.
LOCUSTFILE = """
from locust import *
from locust.exception import StopUser
class Buyer(User):
    abstract = True
    @task
    def buy(self):
        self.client.post({path!r}, data={body!r}, name=type(self).__name__)
        if not {keep_alive}:
            raise StopUser
class Plain(HttpUser, Buyer): pass
class Fast(FastHttpUser, Buyer): pass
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


@pytest.mark.parametrize("keep_alive", [False, True], ids=["new", "kept"])
@pytest.mark.parametrize("tls", [None, ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["plain", "1.2", "1.3"])
def test_latency_agrees_with_curls(certificate, tmp_path, tls, keep_alive):
    path = f"/checkout?wait={SERVER_MS / 1000}"
    body = "a" * (20_000 if keep_alive else 100)  # TLS writes the larger one in two parts.
    (locustfile := tmp_path / "shop.py").write_text(LOCUSTFILE.format(path=path, body=body, keep_alive=keep_alive))
    requests = [{"name": "Ours", "method": "POST", "weight": 1, "body": body}]
    options = {"keep_alive": keep_alive, "validate_url_certs": False}
    with shop(tls and tls_context(tls, certificate)) as server, ThreadPoolExecutor(2) as pool:
        runs = [
            pool.submit(Played, server.url + path, Stage(1, rate=REQUESTS), requests=requests, **options),
            pool.submit(Played, server.url, Stage(1, rate=2 * REQUESTS), locustfile=str(locustfile), **options),
        ]
        theirs = curls_quickest_ms(server.url + path, body, keep_alive)
        seconds = [second for run in runs for second in run.result().seconds]
    for client in ("Ours", "Plain", "Fast"):
        parts = [second["endpoints"][client] for second in seconds if client in second.get("endpoints", {})]
        quickest = min(float(milliseconds) for part in parts for milliseconds in part["latency"])
        assert sum(part["ok"] for part in parts) == REQUESTS, client
        assert SERVER_MS <= quickest == pytest.approx(theirs, abs=MARGIN_MS), client
