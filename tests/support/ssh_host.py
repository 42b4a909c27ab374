"""A real sshd in network, mount and time namespaces of its own, whose clocks are both wrong."""

import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.cluster.driver import eventually

HOURS_AHEAD = 3
_CONFIG = """
ListenAddress {address}:{port}
HostKey {folder}/host_key
AuthorizedKeysFile {folder}/key.pub
PidFile none
StrictModes no
PermitRootLogin yes
PasswordAuthentication no
SetEnv TMPDIR={folder}/tmp
"""
# A time namespace moves only the monotonic clock, so libfaketime moves the time of day.
_PYTHON = """#!/bin/sh
printf 'Welcome, with no end of line. '
LD_PRELOAD={faketime} FAKETIME=+{hours}h FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_DISABLE_SHM=1 exec {python} "$@"
"""


@dataclass
class SshHost:
    address: str
    our_address: str
    folder: Path
    link: str
    port: int = 2222

    @property
    def variables(self):
        """For an inventory."""
        known = f"-F none -o UserKnownHostsFile={self.folder}/known_hosts -o IdentitiesOnly=yes"
        return {
            "ansible_host": self.address,
            "ansible_port": self.port,
            "ansible_user": "root",
            "ansible_ssh_private_key_file": str(self.folder / "key"),
            "ansible_ssh_common_args": known,
            "ansible_control_path_dir": str(self.folder),
            "ansible_python_interpreter": str(self.folder / "python"),
        }

    def traces(self):
        """The files and the processes that are there for the load."""
        return [*(self.folder / "tmp").iterdir(), *processes_in(self.folder / "tmp")]


def processes_in(folder):
    """The ids of those whose working directory is, or was, just below it."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().parent == folder:
                found.append(int(process.name))
        except OSError:
            continue
    return found


@contextmanager
def ssh_host(folder):
    sshd, faketime = shutil.which("sshd", path="/usr/sbin"), list(Path("/usr/lib").glob("*/faketime/libfaketime.so.1"))
    assert sshd and faketime, "Install openssh-server and libfaketime."
    network = f"198.18.{secrets.randbelow(256)}"  # Set aside for benchmarks.
    host = SshHost(f"{network}.2", f"{network}.1", folder, f"sbt{secrets.token_hex(4)}")
    (folder / "tmp").mkdir()
    for key in ("key", "host_key"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "known_hosts").write_text(f"[{host.address}]:{host.port} {(folder / 'host_key.pub').read_text()}")
    (folder / "sshd_config").write_text(_CONFIG.format(address=host.address, port=host.port, folder=folder))
    (folder / "python").write_text(_PYTHON.format(faketime=faketime[0], hours=HOURS_AHEAD, python=sys.executable))
    (folder / "python").chmod(0o755)
    script = f"""
        mount -t tmpfs none /run && mkdir /run/sshd
        ip link add eth0 type veth peer name {host.link} netns /proc/self/fd/0
        ip address add {host.address}/30 dev eth0 && ip link set eth0 up && ip link set lo up
        echo made
        exec {sshd} -D -f {folder}/sshd_config -E {folder}/sshd.log
    """
    # With its own process ids, so that everything in it ends with it.
    apart = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--time", "--monotonic=987654", "--kill-child"]
    with ExitStack() as stack:
        ours = stack.enter_context(Path("/proc/self/ns/net").open("rb"))
        server = stack.enter_context(
            subprocess.Popen([*apart, "sh", "-ec", script], stdin=ours, stdout=subprocess.PIPE)
        )
        stack.callback(server.kill)
        assert server.stdout.readline() == b"made\n"
        subprocess.run(["ip", "address", "add", f"{host.our_address}/30", "dev", host.link], check=True)
        subprocess.run(["ip", "link", "set", host.link, "up"], check=True)
        eventually("sshd", lambda: socket.create_connection((host.address, host.port), 5).close() is None)
        yield host
