"""A star of veth pairs: the hub in the middle, the host and each node around it. Only one link touches the host."""

from __future__ import annotations

import json
import os
import socket
import struct
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from .._errors import HostError
from . import cgroups
from .addresses import Addresses, free_block
from .cgroups import Cgroup
from .machine import Machine
from .programs import Programs
from .wait import Waiter

_UPLINK = "uplink"


@dataclass(frozen=True)
class Network:
    hub: Machine
    programs: Programs
    waiter: Waiter

    def _ip(self, machine: Machine | None, *commands: str) -> str:
        """Run `ip` commands on a machine, or on the host."""
        printed = ""
        for argv in (command.split() for command in commands):
            if machine:
                printed = machine.run(self.programs, self.waiter, ["ip", *argv])
            else:
                printed = self.waiter.run(
                    f"`ip {' '.join(argv)}`",
                    [self.programs.find("ip"), *argv],
                    before=(self.hub.cgroup / "system").join,
                )
        return printed

    def connect_host(self, link: str) -> Addresses:
        """Choose the cluster's addresses. The host's route to them keeps the next cluster from choosing the same."""
        with self.waiter.lock(cgroups.ROOT, "another cluster's addresses"):
            routes = json.loads(self._ip(None, "-4 -json route show table all"))
            addresses = Addresses(free_block(route["dst"] for route in routes))
            self._ip(
                None,
                f"link add {link} type veth peer name to-host netns {self.hub.pid}",
                f"address add {addresses.host} peer {addresses.hub} dev {link}",
                f"link set {link} up",
                f"route add {addresses.block} via {addresses.hub} dev {link}",
            )
        self._ip(
            self.hub,
            "link set lo up",
            f"address add {addresses.hub} peer {addresses.host} dev to-host",
            "link set to-host up",
            f"route add unreachable {addresses.block}",
        )
        self.hub.use_nameserver(addresses.hub)
        return addresses

    def connect_node(self, node: Machine, number: int, addresses: Addresses) -> None:
        address, link = addresses.node(number), f"to-{node.name}"
        # The kernel removes the link of an earlier node of this name in its own time.
        self.hub.run(self.programs, self.waiter, ["ip", "link", "delete", link], check=False)
        self._ip(None, f"link add name {link} netns {self.hub.pid} type veth peer name eth0 netns {node.pid}")
        self._ip(
            self.hub,
            f"address add {addresses.hub} peer {address} dev {link}",
            f"link set {link} up",
            f"route add {addresses.pods(number)} via {address}",
        )
        self._ip(
            node,
            "link set lo up",
            f"address add {address} peer {addresses.hub} dev eth0",
            "link set eth0 up",
            f"route add default via {addresses.hub}",
        )
        node.use_nameserver(addresses.hub)

    def open_route_out(self, cgroup: Cgroup, addresses: Addresses) -> None:
        """slirp4netns relays from the hub as an ordinary program of the host: no forwarding, no firewall rule."""
        cgroup.remove(self.waiter)
        rule = ["POSTROUTING", "-t", "nat", "-o", _UPLINK, "-j", "MASQUERADE"]
        self.hub.run(self.programs, self.waiter, ["iptables", "--wait", "--delete", *rule], check=False)
        self.hub.run(self.programs, self.waiter, ["iptables", "--wait", "--append", *rule])
        cgroup.create(self.waiter)
        options = ["--configure", "--disable-host-loopback", f"--cidr={addresses.uplink}"]
        with (self.hub.directory / "slirp4netns.log").open("ab") as log:
            relay = subprocess.Popen(
                [self.programs.find("slirp4netns"), *options, str(self.hub.pid), _UPLINK],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={},
                cwd="/",
                start_new_session=True,
                preexec_fn=cgroup.join,
            )

        def no_route() -> str | None:
            if relay.poll() is not None:
                raise HostError(f"slirp4netns ended. Its log ends:\n{self.hub.log('slirp4netns')}")
            return None if self._ip(self.hub, "route show default") else "the hub has no default route"

        self.waiter.until("the route out", no_route)


def has_link(name: str) -> bool:
    return name in (each for _index, each in socket.if_nameindex())


def delete_link(name: str) -> None:
    """With its address and routes. By netlink, so that removing a cluster needs no program from the cache."""
    with suppress(OSError), socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE) as kernel:
        rtm_dellink, request = 17, 1
        link = struct.pack("BxHiII", socket.AF_UNSPEC, 0, socket.if_nametoindex(name), 0, 0)
        kernel.send(struct.pack("IHHII", 16 + len(link), rtm_dellink, request, 1, os.getpid()) + link)
    if has_link(name):
        raise HostError(f"Could not delete the link {name}.")
