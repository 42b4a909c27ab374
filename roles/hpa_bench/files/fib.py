"""The built-in workload. GET /calculate spends CPU on a Fibonacci number; any other path is 404.

It is mounted into a stock Python image, so it uses the standard library alone.
"""

import json
import os
import signal
import socket
import sys
import time
from http.server import BaseHTTPRequestHandler
from socketserver import TCPServer

N = int(os.environ.get("FIB_N", "30"))
POD = socket.gethostname()
# Requests keep coming until every node's proxy has heard that the pod is leaving.
LINGER_SECONDS = 3


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


class Handler(BaseHTTPRequestHandler):
    timeout = 10
    wbufsize = -1  # The whole answer in one packet.

    def do_GET(self) -> None:
        if self.path.partition("?")[0] != "/calculate":
            self.send_error(404)
            return
        began = time.time()
        result = fibonacci(N)
        reply = {"result": result, "calculation_time": time.time() - began, "timestamp": began, "pod_id": POD}
        body = json.dumps([reply]).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Pod-Name", POD)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class Server(TCPServer):
    allow_reuse_address = True
    request_queue_size = 2048


def work(server: Server) -> None:
    """The workers take turns at one socket, and the kernel wakes only one for each connection."""
    while True:
        connection, client = server.get_request()
        try:
            server.process_request(connection, client)
        except OSError:  # The client has given up.
            server.shutdown_request(connection)


def leave(signal_number: int, frame: object) -> None:
    time.sleep(LINGER_SECONDS)
    sys.exit(0)  # The container ends with its first process.


def main() -> None:
    server = Server(("", 5000), Handler)
    for _ in range(int(os.environ.get("WORKERS", "4"))):
        if os.fork() == 0:
            work(server)
    signal.signal(signal.SIGTERM, leave)
    os.wait()
    sys.exit("A worker died.")


if __name__ == "__main__":
    main()
