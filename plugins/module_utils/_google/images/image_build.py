"""From a folder to an image. The registry itself remembers what has been built, in a tag made from the source."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from ..._errors import InputError, ScalebenchError
from ..client import Client, Json
from ..errors import GoogleError
from ..names import check_labels, region_of, text_map
from .buckets import Bucket
from .build_context import Context
from .builds import Builds, is_running, tags_of
from .registry import Image

_SOURCES = "source/scalebench-"
_DEFAULT_SECONDS = 3600  # Cloud Build's own limit.


class ImageBuild:
    """Takes the options of `image_build`. `result` says what has happened, also after an error."""

    def __init__(self, client: Client, params: Mapping[str, Any]) -> None:
        self._client, self._params = client, params
        self._image = Image.parse(params["image"])
        self._builds = Builds(
            client, "global" if params["location"] in ("", "global") else region_of(params["location"])
        )
        self._bucket = Bucket.named(client, params["bucket"])
        self._labels = check_labels("labels", params["labels"])
        self._dockerfile = str(PurePosixPath(params["dockerfile"] or "Dockerfile"))
        self._arguments = text_map("build_args", params["build_args"])
        for name in self._arguments:
            if not re.fullmatch(r"[^\s=]+", name):
                raise InputError(f"build_args cannot have a variable named {name!r}.")
        if not (params["src"] or params["build_id"]):
            raise InputError("Give src, the folder to build.")
        if not re.fullmatch(r"[\w-]*", params["build_id"] or ""):
            raise InputError(f"build_id must be an id that this module returned, not {params['build_id']!r}.")
        self.before: str | None = None
        self.result: Json = {"changed": False, "built": False, "image": str(self._image)}
        self.result |= dict.fromkeys(("digest", "reference", "build_id", "log_url"))

    def run(self) -> Json:
        try:
            self.before = self._image.digest(self._client)
            if self._params["build_id"]:
                self._follow(self._builds.get(self._params["build_id"]))
            else:
                self._from_source(Context.of(self._params["src"], self._dockerfile))
        except ScalebenchError as error:
            error.details = self.result | error.details
            raise
        return self.result

    def _from_source(self, context: Context) -> None:
        content = context.digest()
        recipe = json.dumps([content, self._dockerfile, self._arguments], sort_keys=True)
        remembered = replace(self._image, tag=f"src-{hashlib.sha256(recipe.encode()).hexdigest()[:32]}")
        if not self._params["force"] and (digest := remembered.digest(self._client)):
            self._settle(digest)
            return
        self.result |= {"changed": True, "built": True}
        if self._client.task.check_mode:
            return
        self.result |= {"changed": False, "built": False}
        repository = self._image.repository
        if not (self.before or repository.get(self._client)):
            raise GoogleError(f"There is no repository {repository.url}. artifact_repository makes one", "not_found")
        tag = f"scalebench-{hashlib.sha256(str(remembered).encode()).hexdigest()[:32]}"
        build = next(filter(is_running, self._builds.tagged(tag)), None)
        build = build or self._start(context.archive(content), remembered, tag)
        self.result |= {"changed": True, "built": True}
        self._follow(build)

    def _start(self, archive: bytes, remembered: Image, tag: str) -> Json:
        self._client.task.say(f"Uploading {len(archive) / 2**20:.1f} MiB to the bucket {self._bucket.name}")
        self._bucket.ensure(self._labels)
        name = f"{_SOURCES}{secrets.token_hex(16)}.tgz"
        generation = self._bucket.upload(name, archive)["generation"]
        body = self._request([str(self._image), str(remembered)]) | {
            "source": {"storageSource": {"bucket": self._bucket.name, "object": name, "generation": generation}},
            "tags": [tag, *tags_of(self._labels)],
        }
        try:
            return self._builds.submit(body, tag)
        except GoogleError:
            with suppress(ScalebenchError):
                self._bucket.remove(name)
            raise

    def _request(self, images: list[str]) -> Json:
        flags = [("-t", each) for each in images]
        flags += [("-f", self._dockerfile)] if self._dockerfile != "Dockerfile" else []
        flags += [("--build-arg", f"{name}={value}") for name, value in self._arguments.items()]
        args = ["build", "--network", "cloudbuild", "--no-cache", *(word for flag in flags for word in flag), "."]
        body: Json = {
            # Cloud Build would take $NAME for a substitution of its own.
            "steps": [{"name": "gcr.io/cloud-builders/docker", "args": [each.replace("$", "$$") for each in args]}],
            "images": images,
            # Only a viewer of the whole project can read a log in the default place.
            "logsBucket": f"gs://{self._bucket.name}/logs",
        }
        if self._params["timeout"] > _DEFAULT_SECONDS:
            body["timeout"] = f"{self._params['timeout']:.0f}s"
        if account := self._params["service_account"]:
            body["serviceAccount"] = f"projects/{self._client.project}/serviceAccounts/{account}"
        return body

    def _follow(self, build: Json) -> None:
        if self._image.untagged not in {each.rpartition(":")[0] for each in build.get("images", ())}:
            raise InputError(f"The build {build['id']} is not one of {self._image.untagged}.")
        self.result |= {"build_id": build["id"], "log_url": build.get("logUrl")}
        if is_running(build):
            self.result |= {"changed": True, "built": True}
            if self._client.task.check_mode or not self._params["wait"]:
                return
            build = self._builds.wait(build)
        self._remove_source(build.get("source", {}).get("storageSource", {}))
        if build["status"] != "SUCCESS":
            raise self._builds.failure(build)
        pushed = build["results"]["images"]
        self._settle(next(each["digest"] for each in pushed if each["name"].startswith(f"{self._image.untagged}:")))

    def _remove_source(self, source: Json) -> None:
        if source.get("object", "").startswith(_SOURCES) and not self._client.task.check_mode:
            try:
                Bucket(self._client, source["bucket"]).remove(source["object"])
            except GoogleError as error:
                self.result["warnings"] = [f"The source stays in gs://{source['bucket']}/{source['object']}. {error}"]

    def _settle(self, digest: str) -> None:
        """The tag may have moved on since that image was built."""
        self.result |= {"digest": digest, "reference": f"{self._image.untagged}@{digest}"}
        if digest != self.before:
            if not self._client.task.check_mode:
                self._image.point_to(self._client, digest)
            self.result["changed"] = True
