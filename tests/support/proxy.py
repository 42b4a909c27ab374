"""An HTTP, HTTPS or SOCKS5 proxy on loopback. Whatever it is asked for, it connects to one port on loopback."""

import base64
import contextlib
import select
import socket
import socketserver
import threading


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, scheme, upstream_port, login=None, tls=None):
        super().__init__(("127.0.0.1", 0), None)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.asked_for = []
        self._greet = self._socks if scheme == "socks5" else self._http
        self._upstream_port, self._login, self._tls = upstream_port, login, tls
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def finish_request(self, near, address):
        with contextlib.suppress(OSError), self._tls.wrap_socket(near, server_side=True) if self._tls else near as near:
            if self._greet(near):
                with socket.create_connection(("127.0.0.1", self._upstream_port)) as far:
                    _carry(near, far)

    def _http(self, near):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            head += _read(near, 1)
        if self._login and b"Basic " + base64.b64encode(self._login.encode()) not in head:
            near.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return False
        self.asked_for.append(head.split()[1].decode().rpartition(":")[0])
        near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        return True

    def _socks(self, near):
        _read(near, 1)
        _counted(near)
        near.sendall(b"\5\2" if self._login else b"\5\0")
        if self._login:
            _read(near, 1)
            accepted = _counted(near) + b":" + _counted(near) == self._login.encode()
            near.sendall(b"\1\0" if accepted else b"\1\1")
            if not accepted:
                return False
        by_name = _read(near, 4)[3] == 3
        self.asked_for.append(_counted(near).decode() if by_name else socket.inet_ntoa(_read(near, 4)))
        _read(near, 2)
        near.sendall(b"\5\0\0\1" + bytes(6))
        return True


def _read(sock, count):
    data = b""
    while len(data) < count:
        if not (more := sock.recv(count - len(data))):
            raise ConnectionResetError
        data += more
    return data


def _counted(sock):
    return _read(sock, _read(sock, 1)[0])


def _carry(near, far):
    while True:
        for source in select.select([near, far], [], [])[0]:
            if not (data := source.recv(1 << 16)):
                return
            (far if source is near else near).sendall(data)
