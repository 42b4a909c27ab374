"""A folder of a Cloud Storage bucket that keeps results."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from ..._errors import InputError
from ..client import Client
from ..errors import GoogleError
from ..names import is_bucket_name

_API = "storage"
_WRITE = "storage.objects.create"
_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".json": "application/json",
    ".md": "text/markdown; charset=utf-8",
    ".ndjson": "application/x-ndjson",
    ".xml": "application/xml",
}


@dataclass(frozen=True)
class Folder:
    bucket: str
    prefix: str  # Empty, or ends in a slash.

    @classmethod
    def parse(cls, text: str, option: str) -> Folder:
        bucket, *parts = text.strip().removeprefix("gs://").split("/")
        parts = [each for each in parts if each]
        usable = len(text) < 700 and all(each.isprintable() and each not in (".", "..") for each in parts)
        if not (usable and is_bucket_name(bucket)):
            raise InputError(
                f"{option} must be a bucket's name, perhaps with a folder, as in gs://my-results/hpa, "
                f"not {text[:200]!r}."
            )
        return cls(bucket, "".join(f"{each}/" for each in parts))

    def inside(self, name: str) -> Folder:
        return Folder(self.bucket, f"{self.prefix}{name}/")

    def __str__(self) -> str:
        return f"gs://{self.bucket}/{self.prefix}"

    def check(self, client: Client) -> None:
        """Raise unless the bucket is there and takes our files."""
        answer = client.get(_API, f"storage/v1/b/{self.bucket}/iam/testPermissions", query={"permissions": _WRITE})
        if answer is None:
            raise GoogleError(f"There is no bucket {self.bucket}. Create it, or name another", "not_found")
        if _WRITE not in answer.get("permissions", ()):
            raise GoogleError(f"The account has no permission {_WRITE} on the bucket {self.bucket}", "permission")

    def names(self, client: Client) -> set[str]:
        pages = client.pages(_API, f"storage/v1/b/{self.bucket}/o", {"prefix": self.prefix})
        return {each["name"].removeprefix(self.prefix) for page in pages for each in page.get("items", ())}

    def holds(self, client: Client, name: str, file: Path) -> bool:
        """Whether the file is stored. Asked singly, since a listing has no checksums if the bucket has its own key."""
        return (client.get(_API, self._path(name)) or {}).get("md5Hash") == _md5(file)

    def begins_with(self, client: Client, name: str, start: bytes) -> bool:
        headers = {"Range": f"bytes=0-{len(start) - 1}"}
        return client.download(_API, self._path(name), query={"alt": "media"}, headers=headers).startswith(start)

    def put(self, client: Client, name: str, file: Path) -> None:
        path, query = f"upload/storage/v1/b/{self.bucket}/o", {"uploadType": "media", "name": self.prefix + name}
        headers = {"Content-Type": _TYPES[file.suffix]}
        stored = client.request(_API, "POST", path, query=query, data=_Content(file), headers=headers)
        if stored.get("md5Hash") != _md5(file):
            raise GoogleError(f"{self}{name} differs from {file} after its upload. Run the task again", "failed")

    def _path(self, name: str) -> str:
        return f"storage/v1/b/{self.bucket}/o/{quote(self.prefix + name, safe='')}"


@dataclass(frozen=True)
class _Content:
    """A request's body that is not held in memory, and starts from the beginning at each attempt."""

    path: Path

    def __len__(self) -> int:
        return self.path.stat().st_size

    def __iter__(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            while piece := file.read(1 << 18):
                yield piece


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False))
    return base64.b64encode(digest.digest()).decode()
