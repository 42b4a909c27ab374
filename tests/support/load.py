"""A server that notes each request, and a generator's whole run against it."""

import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.generator import Generator
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.pool import WorkerPool
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.seen.append((self.path, self.client_address[1], self.headers))
        self.server.arrivals.append(time.monotonic())
        self.server.clients.add(self.client_address[0])
        if self.path == "/hangup":
            self.close_connection = True
            return
        if self.path == "/held":
            self.server.release.wait(20)
        body = b'[{"pod_id": "pod-a"}]'
        self.send_response({"/busy": 503, "/moved": 302}.get(self.path, 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def server_bind(self):
        """Without looking up its own name."""
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def handle_error(self, request, address):
        pass


@contextmanager
def serving(address="127.0.0.1"):
    with Server((address, 0), Handler) as server:
        server.seen, server.arrivals, server.release = [], [], threading.Event()
        server.url = f"http://{address}:{server.server_port}"
        server.clients = set()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.release.set()
            server.shutdown()


class Played:
    def __init__(self, url, *stages, locustfile=None, launcher=None, on_line=lambda line, generator: None, **request):
        task = Task()
        pool = launcher and WorkerPool(launcher, task, task.deadline(120))
        with Generator(list(stages), locustfile, task, pool) as generator:
            self.lines = list(generator.workers)
            generator.start(Request(url, **request))
            while not generator.finished:
                for line in generator.poll(1):
                    self.lines.append(line)
                    on_line(line, generator)
        self.seconds = self["load"]

    def __getitem__(self, kind):
        return [line for line in self.lines if line["type"] == kind]

    def total(self, field):
        values = [line[field] for line in self.seconds]
        return sum(map(Counter, values), Counter()) if isinstance(values[0], dict) else sum(values)
