"""Replaces a file in one step, so that a reader sees the old file or the new one, never a part.

Standard library only. Errors are OSError: the caller knows what the file is for, and words the message.
"""

from __future__ import annotations

import contextlib
import filecmp
import os
import uuid
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, pieces: Iterable[bytes], *, private: bool = False) -> bool:
    """Write the pieces one by one, and return whether the content changed.

    A private file gets mode 0600, and its folder 0700 if that is new. It is replaced even by the same content, since
    the old file may be readable by others. Any other file follows the umask, and is left alone if it would not change.
    """
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{uuid.uuid4().hex}")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines(pieces)
        changed = not _same_content(path, draft)
        if changed or private:
            draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    return changed


def write_private(path: Path, text: str) -> None:
    """Write text that only its owner may read."""
    write_atomically(path, [text.encode()], private=True)


def holds(path: Path, pieces: Iterable[bytes]) -> bool:
    """Whether the file exists and has just this content. Nothing is written, so check mode can ask."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in pieces) and not file.read(1)


def _same_content(path: Path, draft: Path) -> bool:
    try:
        return filecmp.cmp(path, draft, shallow=False)
    except (FileNotFoundError, PermissionError):
        return False
