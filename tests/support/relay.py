"""A TCP relay on loopback that can fail as networks do."""

import contextlib
import socket
import threading


class Relay:
    def __init__(self, host, port, as_proxy=False):
        """As a proxy it answers CONNECT, and notes it in `tunnels`."""
        self.tunnels = [] if as_proxy else None
        self._upstream = (host, port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.refusing = False
        self._sockets = []
        self._silenced = set()
        threading.Thread(target=self._accept, daemon=True).start()

    def drop(self):
        """Cut the open connections."""
        sockets, self._sockets = self._sockets, []
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def silence(self):
        """The open connections stay open and carry nothing more."""
        self._silenced.update(self._sockets)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.drop()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                try:
                    if self.refusing:
                        raise ConnectionRefusedError
                    if self.tunnels is not None:
                        self.tunnels.append(near.recv(4096).split()[1].decode())
                        near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                    far = socket.create_connection(self._upstream)
                except OSError:
                    near.close()
                    continue
                self._sockets += [near, far]
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=pair, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if source not in self._silenced:
                    sink.sendall(data)
        if source not in self._silenced:
            with contextlib.suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
