"""What takes the load of a workload at zero: a queue, or a gateway that holds requests."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler

from tests.support.load import Server

IMAGE = "localhost/scalebench/python:3"
_HOLD_SECONDS = 60
_WORKER = """
import signal, sys, time, urllib.request
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
while True:
    urllib.request.urlopen(sys.argv[1] + "/take").read()
    time.sleep(float(sys.argv[2]))
"""
_WEB = """
import http.server, signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
time.sleep(float(sys.argv[1]))
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
    def log_message(self, *_): pass
class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256
    server_bind = http.server.socketserver.TCPServer.server_bind
Server(("", 8080), Handler).serve_forever()
"""


def workload(name, script, *arguments, kind="Deployment", **container):
    labels = {"app": name}
    command = ["python3", "-c", script, *map(str, arguments)]
    container |= {"name": name, "image": IMAGE, "command": command, "resources": {"requests": {"cpu": "50m"}}}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}
    spec["template"]["spec"] = {"containers": [container]}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def worker(queue_url, seconds_a_message, kind="Deployment"):
    return workload("worker", _WORKER, queue_url, seconds_a_message, kind=kind)


def web(start_delay, address):
    """A server that listens after that delay, and its Service at that address."""
    probe = {"tcpSocket": {"port": 8080}, "periodSeconds": 1}
    service = {"type": "LoadBalancer", "loadBalancerIP": address, "selector": {"app": "web"}}
    service["ports"] = [{"port": 80, "targetPort": 8080}]
    return [
        workload("web", _WEB, start_delay, readinessProbe=probe),
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": service},
    ]


class _Front(BaseHTTPRequestHandler):
    def do_GET(self):
        status = 200 if self.path.startswith("/metric") else self.serve()
        body = json.dumps({"waiting": self.server.waiting}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def count(self, change):
        with self.server.lock:
            self.server.waiting = max(self.server.waiting + change, 0)
            self.server.peak = max(self.server.peak, self.server.waiting)

    def log_message(self, *args):
        pass


class Queue(_Front):
    """/take removes a message, and any other path adds one."""

    def serve(self):
        if self.path != "/take":
            self.server.arrivals.append(time.time())
        self.count(-1 if self.path == "/take" else 1)
        return 200


class Gateway(_Front):
    """Holds a request until `upstream` answers it. A request counts as waiting until 2 s after that."""

    def serve(self):
        self.server.arrivals.append(time.time())
        self.count(1)
        try:
            return self._forward()
        finally:
            threading.Timer(2, self.count, (-1,)).start()

    def _forward(self):
        give_up = time.monotonic() + _HOLD_SECONDS
        while time.monotonic() < give_up:
            connection = HTTPConnection(self.server.upstream, timeout=0.5)
            with suppress(OSError):
                connection.request("GET", "/")
                status = connection.getresponse().status
                self.server.answers.append(time.time())
                return status
            time.sleep(0.2)
        return 504


@contextmanager
def front(kind, address, upstream=None):
    with Server((address, 0), kind) as server:
        server.waiting = server.peak = 0
        server.lock, server.upstream, server.arrivals, server.answers = threading.Lock(), upstream, [], []
        server.url = f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
