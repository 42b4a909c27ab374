"""Builds the workload's image and the pause image: one layer each, from conda's Python and the host's C library."""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
import shutil
import tarfile
from collections.abc import Iterable
from pathlib import Path

from .._errors import HostError
from .host import search_path
from .wait import Waiter

WORKLOAD = "localhost/scalebench/python:3"
PAUSE = "localhost/scalebench/pause:1"
RECIPE = "1"  # Raise it when the images change, so that cached ones are built again.
_TOOLS = ("sh", "sleep", "cat", "env", "ls", "true", "false")
_LEFT_OUT = shutil.ignore_patterns(
    *("__pycache__", "site-packages", "config-3*", "test", "ensurepip", "idlelib", "lib2to3", "pydoc_data"),
    *("tkinter", "turtle*", "_tkinter*", "_test*", "_ctypes_test*", "xx*"),
)
_LOADED_LATER = ("libnss_files.so.2", "libnss_dns.so.2", "libresolv.so.2")
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def build(prefix: Path, directory: Path, waiter: Waiter) -> None:
    """Leave `pause.tar` and `workload.tar` in `directory`."""
    waiter.task.say("Building the workload's image")
    root = directory / "root"
    _add_tools(root, ["sleep"], prefix, waiter)
    pack(root, PAUSE, {"Entrypoint": ["/bin/sleep", "infinity"], "User": "65535:65535"}, directory / "pause.tar")
    _add_tools(root, _TOOLS, prefix, waiter)
    _add_python(root, prefix, waiter)
    for name, text in {
        "passwd": "root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/bin/false\n",
        "group": "root:x:0:\nnogroup:x:65534:\n",
        "nsswitch.conf": "hosts: files dns\n",
    }.items():
        (root / "etc" / name).write_text(text)
    (root / "tmp").mkdir()
    env = ["PATH=/usr/local/bin:/usr/bin:/bin", "SSL_CERT_FILE=/etc/ssl/cert.pem"]
    pack(root, WORKLOAD, {"Cmd": ["python3"], "Env": env}, directory / "workload.tar")
    shutil.rmtree(root)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def _add_tools(root: Path, names: Iterable[str], prefix: Path, waiter: Waiter) -> None:
    for name in names:
        if not (found := shutil.which(name, path=search_path())):
            raise HostError(f"The workload's image needs `{name}`, which is not on the PATH.")
        _copy(Path(found), root / "bin" / name)
        _add_libraries(root, [Path(found)], prefix, waiter)


def _add_python(root: Path, prefix: Path, waiter: Waiter) -> None:
    python, local = (prefix / "bin/python3").resolve(), root / "usr/local"
    library = Path("lib", python.name)
    _copy(python, local / "bin/python3")
    (local / "bin/python").symlink_to("python3")
    _copy(prefix / "ssl/cacert.pem", root / "etc/ssl/cert.pem")
    shutil.copytree(prefix / library, local / library, ignore=_LEFT_OUT)
    extensions = [prefix / path.relative_to(local) for path in (local / library).glob("lib-dynload/*.so")]
    _add_libraries(root, [python, *extensions], prefix, waiter)
    # With a read-only root, each start would otherwise compile what it imports.
    compile_all = ["-I", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", "-s", str(root), "-p", "/"]
    waiter.run("the compilation of Python's library", [python, *compile_all, local / library])


def _add_libraries(root: Path, binaries: list[Path], prefix: Path, waiter: Waiter) -> None:
    # ldd fails for a static program, which needs nothing.
    listing = waiter.run("ldd", ["ldd", *binaries], env={"PATH": search_path()}, check=False)
    for path in {Path(os.path.normpath(each)) for each in re.findall(r"^\t(?:\S+ => )?(/.*) \(0x", listing, re.M)}:
        companions = [path.with_name(name) for name in _LOADED_LATER] if path.name == "libc.so.6" else []
        for each in filter(Path.exists, [path, *companions]):
            inside = Path("usr/local/lib", each.name) if each.is_relative_to(prefix) else each.relative_to("/")
            _copy(each, root / inside)


def pack(root: Path, name: str, config: dict[str, object], archive: Path) -> None:
    """Write the directory `root` as an image in the format of `docker save`."""

    def for_any_user(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = member.mtime = 0
        member.uname = member.gname = ""
        if member.name == "tmp":
            member.mode = 0o1777
        else:
            member.mode = 0o755 if member.mode & 0o100 else 0o644
        return member

    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as files:
        for path in sorted(root.iterdir()):
            files.add(path, path.name, filter=for_any_user)
    layer, machine = buffer.getvalue(), os.uname().machine
    description = {
        "architecture": _ARCHITECTURES.get(machine, machine),
        "os": "linux",
        "config": config,
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    members = {"manifest.json": json.dumps(manifest).encode(), "config.json": json.dumps(description).encode()}
    with tarfile.open(archive, "w") as image:
        for member, data in (members | {"layer.tar": layer}).items():
            header = tarfile.TarInfo(member)
            header.size = len(data)
            image.addfile(header, io.BytesIO(data))
