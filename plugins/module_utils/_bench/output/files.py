"""Writes a result file piece by piece, and only if its content is new."""

from __future__ import annotations

import contextlib
import filecmp
from collections.abc import Iterable
from pathlib import Path

from ..._errors import HostError


def write(path: Path, pieces: Iterable[str], *, check_mode: bool) -> bool:
    """Whether the file changes. A reader sees the old file or the new one, never a part."""
    encoded = (piece.encode(errors="backslashreplace") for piece in pieces)
    partial = path.with_name(f".{path.name}.part")
    try:
        if check_mode:
            return not (path.exists() and _holds(path, encoded))
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.writelines(encoded)
        filecmp.clear_cache()
        if path.exists() and filecmp.cmp(path, partial, shallow=False):
            return False
        partial.replace(path)
    except OSError as error:
        raise HostError(
            f"Cannot write {path}: {error.strerror}. The record is unharmed, and the file can be made again from it."
        ) from error
    finally:
        if not check_mode:
            with contextlib.suppress(OSError):
                partial.unlink()
    return True


def _holds(path: Path, pieces: Iterable[bytes]) -> bool:
    with path.open("rb") as file:
        return all(file.read(len(piece)) == piece for piece in pieces) and not file.read(1)
