"""The Cloud Storage bucket that holds a build's source and log."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from ..._errors import InputError
from ..client import Client, Json
from ..errors import ApiError, GoogleError
from ..names import is_bucket_name

_API = "storage"


def buckets(client: Client, prefix: str) -> dict[str, dict[str, str]]:
    """The labels of the project's own buckets, by name."""
    pages = client.pages(_API, "storage/v1/b", {"project": client.project, "prefix": prefix})
    return {each["name"]: each.get("labels", {}) for page in pages for each in page.get("items", ())}


@dataclass(frozen=True)
class Bucket:
    client: Client
    name: str

    @classmethod
    def named(cls, client: Client, name: str | None) -> Bucket:
        """By default gcloud's. No bucket's name may hold the word google."""
        name = name or re.sub("[:.]", "_", client.project).replace("google", "elgoog") + "_cloudbuild"
        if not is_bucket_name(name):
            raise InputError(f"bucket must be a bucket's name, without gs:// or a folder, not {name!r}.")
        return cls(client, name)

    def ensure(self, labels: Mapping[str, str]) -> None:
        """Create the bucket unless the project has it. Another project's is refused, since names can be guessed."""
        if self.name in buckets(self.client, self.name):
            return
        body: Json = {"name": self.name} | ({"labels": labels} if labels else {})
        try:
            self.client.request(_API, "POST", "storage/v1/b", query={"project": self.client.project}, body=body)
        except ApiError as error:
            if error.code != 409:
                raise
            if self.name not in buckets(self.client, self.name):
                message = f"The bucket {self.name} belongs to another project. Name one of yours in bucket"
                raise GoogleError(message, "conflict") from None

    def upload(self, name: str, data: bytes) -> Json:
        path, query = f"upload/storage/v1/b/{self.name}/o", {"uploadType": "media", "name": name}
        headers = {"Content-Type": "application/gzip"}
        return self.client.request(_API, "POST", path, query=query, data=data, headers=headers)

    def tail(self, name: str, size: int) -> bytes:
        headers = {"Range": f"bytes=-{size}"}
        return self.client.download(_API, self._object(name), query={"alt": "media"}, headers=headers)

    def remove(self, name: str) -> None:
        self._delete(self._object(name))

    def delete(self) -> None:
        """Delete the bucket with all that it holds."""
        for page in list(self.client.pages(_API, f"storage/v1/b/{self.name}/o")):
            for each in page.get("items", ()):
                self.remove(each["name"])
        self._delete(f"storage/v1/b/{self.name}")

    def _object(self, name: str) -> str:
        return f"storage/v1/b/{self.name}/o/{quote(name, safe='')}"

    def _delete(self, path: str) -> None:
        try:
            self.client.request(_API, "DELETE", path)
        except ApiError as error:
            if error.code != 404:
                raise
