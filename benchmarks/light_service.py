"""The services of the benchmarks `prediction` and `saving`. They are light, so that a dozen can share two cores.

A request takes a set CPU time, so the loads suit any machine. The environment has the settings.
"""

import os
import signal
import socket
import threading
import time

PORT = 8080


def setting(name: str) -> float:
    return float(os.environ.get(name, 0))


def burn(cpu_seconds: float) -> None:
    done = time.thread_time() + cpu_seconds
    while time.thread_time() < done:
        sum(range(1000))


def use_cpu(cores: float, seconds: float) -> None:
    end = time.monotonic() + seconds
    while (began := time.monotonic()) < end:
        burn(cores / 10)
        time.sleep(max(began + 0.1 - time.monotonic(), 0))


def work(server: socket.socket) -> None:
    name = f"X-Pod-Name: {socket.gethostname()}\r\n" if setting("NAMES_POD") else ""
    answer = f"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n{name}\r\nok".encode()
    while True:
        try:
            with server.accept()[0] as connection:
                if connection.recv(4096):  # A probe sends nothing.
                    burn(setting("CPU_SECONDS"))
                    time.sleep(setting("WAIT_SECONDS"))
                    connection.sendall(answer)
        except OSError:  # The client has given up.
            continue


def main() -> None:
    # Requests keep coming until the proxies have heard that the pod is leaving.
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(2))
    signal.signal(signal.SIGALRM, lambda *_: os._exit(0))
    use_cpu(setting("START_CORES"), setting("START_SECONDS"))
    server = socket.create_server(("", PORT), backlog=2048)
    for _ in range(int(setting("WORKERS"))):
        threading.Thread(target=work, args=(server,), daemon=True).start()
    use_cpu(setting("WARM_UP_CORES"), setting("WARM_UP_SECONDS"))
    while True:
        signal.pause()


if __name__ == "__main__":
    main()
