"""A folder as the archive that Cloud Build gets. The same files give the same bytes on any machine."""

from __future__ import annotations

import gzip
import hashlib
import io
import os
import re
import stat
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from ..._errors import InputError

MAX_BYTES = 512 << 20
MAX_FILES = 100_000

_INCLUDE = "#!include:"
_IN_A_CHECKOUT = [".gcloudignore", ".git", ".gitignore"]

Ignored = dict[int, GitIgnoreSpec]  # By the type of file.


@dataclass(frozen=True)
class Context:
    folder: Path
    names: list[str]  # Relative and sorted, with the folders.

    @classmethod
    def of(cls, folder: str, dockerfile: str = "Dockerfile") -> Context:
        root = Path(folder)
        if not root.is_dir():
            raise InputError(f"{folder} is not a folder.")
        if not (root / dockerfile).is_file():
            raise InputError(f"{folder} holds no {dockerfile}.")
        try:
            names = sorted(_within_limits(root, _ignored(root)))
        except OSError as error:
            raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
        if dockerfile not in names:
            raise InputError(f"{dockerfile} would not be uploaded: it is ignored, or lies outside {folder}.")
        return cls(root, names)

    def digest(self) -> str:
        """Of the names, contents, links and executable bits. Times and owners do not count."""
        sink = _Hashing(None)
        self._write(sink)
        return sink.hash.hexdigest()

    def archive(self, digest: str) -> bytes:
        """The gzipped tar, which must still have that digest, since the image is tagged with it."""
        packed = io.BytesIO()
        with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6, mtime=0) as zipped:
            sink = _Hashing(zipped)
            self._write(sink)
        if sink.hash.hexdigest() != digest:
            raise InputError(f"{self.folder} changed while it was being read. Run the task again.")
        return packed.getvalue()

    def _write(self, sink: _Hashing) -> None:
        try:
            with tarfile.open(fileobj=sink, mode="w|", format=tarfile.PAX_FORMAT) as tar:
                for name in self.names:
                    _add(tar, self.folder / name, name)
        except OSError as error:
            raise InputError(f"Cannot read {error.filename or self.folder}: {error.strerror or error}.") from error


class _Hashing(io.RawIOBase):
    def __init__(self, onward: gzip.GzipFile | None) -> None:
        self.hash = hashlib.sha256()
        self._onward = onward

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.hash.update(data)
        return self._onward.write(data) if self._onward else len(data)


def _add(tar: tarfile.TarFile, path: Path, name: str) -> None:
    """Add one entry. A link stays a link, so nothing outside the folder is uploaded."""
    status, member = path.lstat(), tarfile.TarInfo(name)
    member.mode = 0o755 if status.st_mode & stat.S_IXUSR else 0o644
    if stat.S_ISREG(status.st_mode):
        member.size = status.st_size
        with path.open("rb") as file:
            tar.addfile(member, file)
        return
    if stat.S_ISLNK(status.st_mode):
        member.type, member.linkname = tarfile.SYMTYPE, str(path.readlink())
    else:
        member.type = tarfile.DIRTYPE
    tar.addfile(member)


def _ignored(root: Path) -> Ignored:
    """As gcloud decides: by the top folder's .gcloudignore, else by its .gitignore."""
    if (root / ".gcloudignore").exists():
        lines = _lines(root / ".gcloudignore")
    elif (root / ".gitignore").exists():
        lines = [*_IN_A_CHECKOUT, _INCLUDE + ".gitignore"]
    else:
        lines = _IN_A_CHECKOUT if (root / ".git").exists() else []
    patterns = []
    for line in lines:
        patterns += _lines(root / line.removeprefix(_INCLUDE).strip()) if line.startswith(_INCLUDE) else [line]
    try:
        files = GitIgnoreSpec.from_lines(patterns)
        # The library judges files only, so a folder is put to it as one, with `name/` read as `name`.
        folders = GitIgnoreSpec.from_lines(re.sub(r"(?<=[^!])/ *$", "", each) for each in patterns)
    except ValueError as error:
        raise InputError(f"The ignore file of {root} has a line that is no pattern. {error}") from None
    return {stat.S_IFREG: files, stat.S_IFLNK: files, stat.S_IFDIR: folders}


def _lines(path: Path) -> list[str]:
    """The lines of an ignore file, read strictly: a misread one would upload what it is there to hold back."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text.split("\n")


def _within_limits(root: Path, ignored: Ignored) -> Iterator[str]:
    size = 0
    for count, (name, status) in enumerate(_walk(root, ignored), 1):
        size += status.st_size if stat.S_ISREG(status.st_mode) else 0
        if size > MAX_BYTES or count > MAX_FILES:
            raise InputError(
                f"{root} holds more than the limit of {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files, reached at {name}. "
                "List what the build does not need in .gcloudignore."
            )
        yield name


def _walk(root: Path, ignored: Ignored) -> Iterator[tuple[str, os.stat_result]]:
    """An ignored folder is not entered. Sockets, pipes and devices are left out."""
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        with os.scandir(root / prefix) as entries:
            for entry in entries:
                name, status = prefix + entry.name, entry.stat(follow_symlinks=False)
                kind = stat.S_IFMT(status.st_mode)
                if kind in ignored and not ignored[kind].match_file(name):
                    yield name, status
                    if kind == stat.S_IFDIR:
                        waiting.append(name + "/")
