"""A shop with GET /search and POST /checkout, on port 8080. It needs only the standard library."""

import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

WORK = int(os.environ.get("WORK", "100000"))
# Requests keep coming until every node's proxy has heard that the pod is leaving.
LINGER_SECONDS = 3


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/search":
            self.answer(200, rounds=WORK)
        elif path == "/healthz":
            self.answer(200)
        else:
            self.answer(405 if path == "/checkout" else 404)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path != "/checkout":
            self.answer(404)
        elif b'"sku"' not in body:
            self.answer(422)
        else:
            self.answer(201, rounds=2 * WORK)

    def answer(self, status: int, rounds: int = 0) -> None:
        body = json.dumps({"total": sum(n * n for n in range(rounds))}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


server = Server(("", 8080), Handler)
signal.signal(signal.SIGTERM, lambda *_: threading.Timer(LINGER_SECONDS, server.shutdown).start())
server.serve_forever()
