"""A device plugin for two GPUs that do not exist. It runs in a pod, and speaks the kubelet's API v1beta1 over gRPC.

A line with a number, sent to its port, says how many of them are healthy from now on.
"""

import asyncio
import contextlib
import os
import signal
from pathlib import Path

from grpclib.client import Channel, UnaryUnaryMethod
from grpclib.const import Cardinality, Handler
from grpclib.encoding.base import CodecBase
from grpclib.server import Server

SOCKETS = Path("/var/lib/kubelet/device-plugins")
ENDPOINT = "test-gpu.sock"
DEVICES = (b"GPU-0", b"GPU-1")
PORT = 8000


def field(number, value):
    """Protobuf's encoding of a string or a message. All of ours are short enough for a length of one byte."""
    assert len(value) < 128
    return bytes([number << 3 | 2, len(value)]) + value


def values(message):
    """The same in reverse, for a message of one repeated field."""
    while message:
        end = 2 + message[1]
        yield message[2:end]
        message = message[end:]


class Bytes(CodecBase):
    __content_subtype__ = "proto"

    def encode(self, message, message_type):
        return message

    def decode(self, data, message_type):
        return data


class Plugin:
    def __init__(self):
        self.healthy = len(DEVICES)
        self.changed = asyncio.Event()

    def __mapping__(self):
        methods = {
            "GetDevicePluginOptions": (self.options, Cardinality.UNARY_UNARY),
            "ListAndWatch": (self.list_and_watch, Cardinality.UNARY_STREAM),
            "Allocate": (self.allocate, Cardinality.UNARY_UNARY),
        }
        return {f"/v1beta1.DevicePlugin/{name}": Handler(*each, bytes, bytes) for name, each in methods.items()}

    async def options(self, stream):
        await stream.recv_message()
        await stream.send_message(b"")

    async def list_and_watch(self, stream):
        await stream.recv_message()
        while True:
            self.changed.clear()
            health = [b"Healthy" if number < self.healthy else b"Unhealthy" for number in range(len(DEVICES))]
            devices = (field(1, name) + field(2, state) for name, state in zip(DEVICES, health, strict=True))
            await stream.send_message(b"".join(field(1, device) for device in devices))
            await self.changed.wait()

    async def allocate(self, stream):
        containers = [b",".join(sorted(values(each))) for each in values(await stream.recv_message())]
        variables = (field(1, b"NVIDIA_VISIBLE_DEVICES") + field(2, names) for names in containers)
        await stream.send_message(b"".join(field(1, field(1, variable)) for variable in variables))

    async def set_health(self, reader, writer):
        self.healthy = int(await reader.readline())
        self.changed.set()
        print(f"{self.healthy} of {len(DEVICES)} devices are healthy", flush=True)
        writer.close()


async def main():
    plugin = Plugin()
    with contextlib.suppress(FileNotFoundError):
        (SOCKETS / ENDPOINT).unlink()
    server = Server([plugin], codec=Bytes())
    await server.start(path=str(SOCKETS / ENDPOINT))
    control = await asyncio.start_server(plugin.set_health, port=PORT)
    async with Channel(path=str(SOCKETS / "kubelet.sock"), codec=Bytes()) as channel:
        register = UnaryUnaryMethod(channel, "/v1beta1.Registration/Register", bytes, bytes)
        await register(field(1, b"v1beta1") + field(2, ENDPOINT.encode()) + field(3, b"nvidia.com/gpu"), timeout=60)
    print("Registered with the kubelet", flush=True)
    await control.serve_forever()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    asyncio.run(main())
