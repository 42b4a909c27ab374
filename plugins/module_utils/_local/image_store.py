"""The images in one node's containerd."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .._files import write_private
from .archives import Archive
from .machine import Machine
from .node_servers import SOCKET
from .programs import Programs
from .wait import Waiter

_CTR = ("ctr", "--namespace=k8s.io", "--connect-timeout=30s", "images")


def snapshotter_for(directory: Path, mounts: str) -> str:
    """containerd's snapshotter. An overlay cannot write to another, as in a container, so there layers are copied."""
    kinds = {Path(fields[1]): fields[2] for fields in map(str.split, mounts.splitlines())}
    kind = next(kinds[path] for path in (directory, *directory.parents) if path in kinds)
    return "native" if kind == "overlay" else "overlayfs"


def _sources_file(node: Machine) -> Path:
    return node.directory / "images.json"


def sources(node: Machine) -> dict[str, str]:
    """For each image that we imported, the digest of its archive."""
    path = _sources_file(node)
    return dict(json.loads(path.read_text())) if path.exists() else {}


def not_imported(node: Machine, archives: Sequence[Archive]) -> list[Archive]:
    known = sources(node)
    return [each for each in archives if any(known.get(name) != each.digest for name in each.names)]


def still_current(earlier: Sequence[Archive], new: Sequence[Archive]) -> list[Archive]:
    """The earlier archives, each with only the names that no new one takes."""
    taken = {name for archive in new for name in archive.names}
    rest = (replace(each, names={name: each.names[name] for name in each.names.keys() - taken}) for each in earlier)
    return [each for each in rest if each.names]


def keep_copies(archives: Sequence[Archive], directory: Path) -> list[Archive]:
    """Copy the archives for nodes that are added later. By then the user's files may be gone."""
    copies = {each.digest: replace(each, path=directory / each.digest) for each in archives}
    for archive in archives:
        copy = copies[archive.digest].path
        if not copy.exists():
            directory.mkdir(exist_ok=True)
            Path(shutil.copyfile(archive.path, directory / "draft")).replace(copy)
    return list(copies.values())


def drop_other_copies(kept: Sequence[Archive], directory: Path) -> None:
    for path in set(directory.glob("*")) - {each.path for each in kept}:
        path.unlink()


@dataclass(frozen=True)
class ImageStore:
    node: Machine
    programs: Programs
    waiter: Waiter
    snapshotter: str

    def unreachable(self) -> str | None:
        return None if Path(f"/proc/{self.node.pid}/root{SOCKET}").exists() else "it has no socket yet"

    def add(self, archives: Sequence[Archive]) -> None:
        for archive in not_imported(self.node, archives):
            self.waiter.task.waiting(f"Importing {archive.path.name} on {self.node.name}")
            with archive.plain(self.node.directory) as file:
                argv = [*_CTR, "import", f"--snapshotter={self.snapshotter}", "-"]
                self.node.run(self.programs, self.waiter, argv, stdin=file, what=f"the import of {archive.path.name}")
            for wanted, imported in archive.names.items():
                if wanted != imported:
                    self.node.run(self.programs, self.waiter, [*_CTR, "tag", "--force", imported, wanted])
            known = sources(self.node) | dict.fromkeys(archive.names, archive.digest)
            write_private(_sources_file(self.node), json.dumps(known))
