"""The service in the chart of `world_cup`. It takes only POST, and does not say which pod answered."""

import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

PORT = 8080
CPU_SECONDS = 0.008


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        done = time.thread_time() + CPU_SECONDS
        while time.thread_time() < done:
            sum(range(1000))
        self.send_response(201)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_GET(self) -> None:
        self.send_error(405)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def server_bind(self) -> None:
        """Without looking up its own name."""
        TCPServer.server_bind(self)


if __name__ == "__main__":
    Server(("", PORT), Handler).serve_forever()
