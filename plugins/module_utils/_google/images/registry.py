"""Artifact Registry: Docker repositories, and the tags of their images."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from ..._errors import InputError
from ..client import Client, Json
from ..errors import ApiError, GoogleError, failure
from ..names import check_name, region_of

_API = "artifactregistry"
_MULTI_REGIONS = ("us", "europe", "asia")
_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_NAME = rf"(?P<name>{_PART}(?:/{_PART})*)(?::(?P<tag>\w[\w.-]{{0,127}}))?"
_IMAGE = rf"(?P<location>[a-z0-9-]+)-docker\.pkg\.dev/(?P<project>(?:[a-z0-9-]+(?:\.[a-z0-9-]+)+/)?[a-z0-9-]+)/(?P<repository>[a-z0-9._-]+)/{_NAME}"  # noqa: E501


@dataclass(frozen=True)
class Repository:
    project: str
    location: str
    name: str

    @classmethod
    def named(cls, project: str, location: str, name: str) -> Repository:
        return cls(
            project, location if location in _MULTI_REGIONS else region_of(location), check_name("name", name, 63)
        )

    @property
    def parent(self) -> str:
        return f"projects/{self.project}/locations/{self.location}/repositories"

    @property
    def resource(self) -> str:
        return f"{self.parent}/{self.name}"

    @property
    def host(self) -> str:
        return f"{self.location}-docker.pkg.dev"

    @property
    def url(self) -> str:
        return f"{self.host}/{self.project.replace(':', '/')}/{self.name}"

    def image(self, name: str) -> str:
        if not re.fullmatch(_NAME, name, re.ASCII):
            raise InputError(f"image must be a lower-case name with or without a tag, such as web:v1, not {name!r}.")
        return f"{self.url}/{name}"

    def get(self, client: Client) -> Json | None:
        return client.get(_API, f"v1/{self.resource}")

    def create(self, client: Client, fields: Json) -> None:
        body = {"name": self.resource, "format": "DOCKER", **fields}
        try:
            operation = client.request(_API, "POST", f"v1/{self.parent}", query={"repositoryId": self.name}, body=body)
        except ApiError as error:
            if error.code != 409:  # Which is the answer to a repeat after a lost reply.
                raise
            client.until(f"the repository {self.name}", lambda: None if self.get(client) else "it is being created")
        else:
            _finish(client, operation, f"Creating the repository {self.name}")

    def update(self, client: Client, fields: Json) -> None:
        client.request(_API, "PATCH", f"v1/{self.resource}", query={"updateMask": ",".join(fields)}, body=fields)

    def delete(self, client: Client) -> None:
        try:
            _finish(client, client.request(_API, "DELETE", f"v1/{self.resource}"), f"Deleting {self.name}")
        except GoogleError as error:
            if error.kind != "not_found":
                raise


def repositories(client: Client, region: str) -> Iterator[tuple[Repository, dict[str, str]]]:
    """Each with its labels."""
    for page in client.pages(_API, f"v1/{Repository(client.project, region, '').parent}"):
        for each in page.get("repositories", ()):
            yield Repository(client.project, region, each["name"].rpartition("/")[2]), each.get("labels", {})


def converge(client: Client, repository: Repository, wanted: Mapping[str, Any] | None) -> tuple[Json, Json]:
    """The repository before and after, empty where there is none. `wanted` holds its description and labels."""
    found = repository.get(client)
    if found and found.get("format") != "DOCKER":
        raise GoogleError(f"{repository.name} is a {found.get('format')} repository, not a Docker one", "immutable")
    before = _settings(repository, found) if found else {}
    if wanted is None:
        if found and not client.task.check_mode:
            repository.delete(client)
        return before, {}
    base = before or _settings(repository, {})
    after = base | {"labels": base["labels"] | wanted["labels"]}
    if wanted["description"] is not None:
        after["description"] = wanted["description"]
    fields = {key: value for key, value in after.items() if value != base[key]}
    if not client.task.check_mode:
        if not found:
            repository.create(client, fields)
        elif fields:
            repository.update(client, fields)
    return before, after


def _settings(repository: Repository, found: Json) -> Json:
    return {"url": repository.url, "description": found.get("description", ""), "labels": found.get("labels", {})}


def _finish(client: Client, operation: Json, what: str) -> None:
    def running() -> str | None:
        if not operation.get("done"):
            operation.update(client.request(_API, "GET", f"v1/{operation['name']}"))
        return None if operation.get("done") else what

    client.until("Artifact Registry", running)
    if "error" in operation:
        raise failure(f"{what} failed", operation)


@dataclass(frozen=True)
class Image:
    repository: Repository
    name: str
    tag: str

    @classmethod
    def parse(cls, text: str) -> Image:
        if not (parts := re.fullmatch(_IMAGE, text.strip(), re.ASCII)):
            raise InputError(
                "image must be in Artifact Registry, as LOCATION-docker.pkg.dev/PROJECT/REPOSITORY/NAME with or "
                f"without :TAG, not {text!r}."
            )
        repository = Repository(parts["project"].replace("/", ":"), parts["location"], parts["repository"])
        return cls(repository, parts["name"], parts["tag"] or "latest")

    def __str__(self) -> str:
        return f"{self.untagged}:{self.tag}"

    @property
    def untagged(self) -> str:
        return f"{self.repository.url}/{self.name}"

    @property
    def _package(self) -> str:
        return f"{self.repository.resource}/packages/{quote(self.name, safe='')}"

    def digest(self, client: Client) -> str | None:
        """What the tag points to."""
        tag = client.get(_API, f"v1/{self._package}/tags/{self.tag}")
        return tag["version"].rpartition("/")[2] if tag else None

    def point_to(self, client: Client, digest: str) -> None:
        tags, body = f"v1/{self._package}/tags", {"version": f"{self._package}/versions/{digest}"}

        def attempt() -> None:
            if (now := self.digest(client)) is None:
                client.once(_API, "POST", tags, query={"tagId": self.tag}, body=body)
            elif now != digest:
                client.once(_API, "PATCH", f"{tags}/{self.tag}", query={"updateMask": "version"}, body=body)

        client.retrying(_API, f"the tag {self.tag} to be moved", attempt)
