"""A service that takes bodies and streams its answers. It notes each request, and the path says how it answers."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.support.load import Server


class Seen(NamedTuple):
    method: str
    target: str
    headers: dict
    body: bytes
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.command, self.path, dict(self.headers), body, self.client_address[1]))
        parts = urlsplit(self.path)
        query = dict(parse_qsl(parts.query))
        time.sleep(float(query.get("wait", 0)))
        if parts.path == "/raw":
            self.wfile.write(self.server.raw[query["name"]])
            self.close_connection = True
        elif parts.path == "/events":
            self.stream(query)
        elif parts.path == "/large":
            self.head(200, {"Content-Length": int(query["mib"]) << 20})
            for _ in range(int(query["mib"])):
                self.wfile.write(bytes(1 << 20))
        else:
            refused = self.command == "GET" and parts.path in ("/", "/checkout")
            self.head(405 if refused else int(query.get("status", 200)), {"Content-Length": 2})
            self.wfile.write(b"" if self.command == "HEAD" else b"ok")

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer

    def head(self, status, headers):
        """Without `Connection: close`, even where it will close."""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, query):
        """The head and a comment at once, and then four events."""
        self.head(200, {"Content-Type": query.get("type", "text/event-stream"), "Transfer-Encoding": "chunked"})
        if "type" not in query:
            self.wfile.write(b"8\r\n: ping\n\n\r\n")
        time.sleep(float(query["first"]))
        for _ in range(4):
            self.wfile.write(b"9\r\ndata: a\n\n\r\n")
            time.sleep(float(query["gap"]))
        self.wfile.write(b"0\r\n\r\n")

    def finish(self):
        """It takes a moment to close, in which a client could send another request."""
        super().finish()
        time.sleep(0.02)

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def shop(tls=None):
    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.seen, server.raw = [], {}
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
