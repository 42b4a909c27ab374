"""Reads image archives, from `docker save` or in the OCI layout, to know what they hold before importing them."""

from __future__ import annotations

import gzip
import hashlib
import json
import posixpath
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from .._errors import InputError


@dataclass(frozen=True)
class Archive:
    path: Path
    digest: str
    names: dict[str, str]  # each name that kubelet will ask for, and the name that containerd imports it under

    @contextmanager
    def plain(self, scratch: Path) -> Iterator[IO[bytes]]:
        """The archive as an uncompressed file, which is all that some versions of ctr read."""
        with self.path.open("rb", buffering=0) as file:
            compressed = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            if not compressed:
                yield file
                return
            with tempfile.TemporaryFile(dir=scratch) as copy:
                shutil.copyfileobj(gzip.GzipFile(fileobj=file), copy)
                copy.seek(0)
                yield copy


def qualified(name: str) -> str:
    """`app` is `docker.io/library/app:latest`."""
    first, slash, rest = name.partition("/")
    if not slash or not ("." in first or ":" in first or first == "localhost"):
        first, rest = "docker.io", name
    if first == "docker.io" and "/" not in rest:
        rest = f"library/{rest}"
    return f"{first}/{rest}" if ":" in rest else f"{first}/{rest}:latest"


def read_all(paths: Sequence[Path]) -> list[Archive]:
    archives = [read(path) for path in paths]
    sources: dict[str, Archive] = {}
    for archive in archives:
        for name in archive.names:
            if sources.setdefault(name, archive).digest != archive.digest:
                raise InputError(f"Both {sources[name].path} and {archive.path} hold an image named {name}.")
    return archives


def read(path: Path) -> Archive:
    if not path.is_file():
        raise InputError(f"The image archive {path} is not a file.")
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            file.seek(0)
            with tarfile.open(fileobj=file, mode="r:gz" if file.peek(2)[:2] == b"\x1f\x8b" else "r:") as tar:
                names = _names(tar)
    except (
        OSError,
        EOFError,
        zlib.error,
        tarfile.TarError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        raise InputError(
            f"{path} is not an image archive from `docker save` or in the OCI layout, plain or gzipped: {error}"
        ) from error
    if not names:
        raise InputError(f"The image in {path} has no name that a pod could use. Save it by name, as in `app:1.0`.")
    return Archive(path, digest, names)


def _names(tar: tarfile.TarFile) -> dict[str, str]:
    members = {posixpath.normpath(member.name): member for member in tar}

    def require(name: str) -> tarfile.TarInfo:
        if posixpath.normpath(name) not in members:
            raise ValueError(f"it has no {name}")
        return members[posixpath.normpath(name)]

    def document(name: str) -> Any:
        if not (file := tar.extractfile(require(name))):
            raise ValueError(f"its {name} is not a file")
        return json.load(file)

    if "oci-layout" in members:
        names = {}
        for image in document("index.json")["manifests"]:
            require(f"blobs/{image['digest'].replace(':', '/')}")
            notes = image.get("annotations", {})
            name = notes.get("io.containerd.image.name") or notes.get("org.opencontainers.image.ref.name", "")
            if set(name) & set("/:@"):  # Otherwise it is a bare tag.
                names[qualified(name)] = name
        return names
    images = document("manifest.json")
    for image in images:
        for name in (image["Config"], *image["Layers"]):
            require(name)
    return {qualified(tag): qualified(tag) for image in images for tag in image.get("RepoTags") or ()}
