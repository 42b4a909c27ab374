"""Cloud Build: starting a build exactly once, following it, and saying why it failed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from ..._errors import DeadlineError
from ..client import Client, Json
from ..errors import ApiError, GoogleError
from .buckets import Bucket

_API = "cloudbuild"
_UNFINISHED = ("STATUS_UNKNOWN", "PENDING", "QUEUED", "WORKING")
_LOG_LINES, _LOG_BYTES = 40, 16_384


def tags_of(labels: Mapping[str, str]) -> list[str]:
    """A build has tags in place of labels, in ASCII."""
    return [re.sub(r"[^\w.-]", "_", f"{key}.{value}", flags=re.ASCII) for key, value in sorted(labels.items())]


def is_running(build: Json) -> bool:
    return build.get("status", "STATUS_UNKNOWN") in _UNFINISHED


@dataclass(frozen=True)
class Builds:
    client: Client
    location: str = "global"

    @property
    def _path(self) -> str:
        return f"v1/projects/{self.client.project}/locations/{self.location}/builds"

    def get(self, build_id: str) -> Json:
        return self.client.request(_API, "GET", f"{self._path}/{build_id}")

    def tagged(self, tag: str) -> list[Json]:
        """The newest, which come first."""
        page = self.client.request(_API, "GET", self._path, query={"filter": f'tags="{tag}"', "pageSize": 50})
        return list(page.get("builds", ()))

    def submit(self, body: Json, tag: str) -> Json:
        """Start the build once. The API takes no request id, so after a lost reply it is found by tag and source."""
        source, asked = body["source"]["storageSource"]["object"], False

        def attempt() -> Json:
            nonlocal asked
            earlier = self.tagged(tag) if asked else []
            for build in earlier:
                if build["source"]["storageSource"]["object"] == source:
                    return build
            asked = True
            return dict(self.client.once(_API, "POST", self._path, body=body)["metadata"]["build"])

        return self.client.retrying(_API, "the build to be accepted", attempt)

    def wait(self, build: Json) -> Json:
        """The build as it ended."""
        build = dict(build)

        def running() -> str | None:
            build.update(self.get(build["id"]))
            return f"it is {build.get('status', 'new').lower()}" if is_running(build) else None

        self.client.until(f"the build {build['id']}", running)
        return build

    def cancel(self, build: Json) -> None:
        try:
            self.client.request(_API, "POST", f"{self._path}/{build['id']}:cancel", body={})
        except ApiError:
            if is_running(self.get(build["id"])):
                raise
        self.wait(build)

    def failure(self, build: Json) -> GoogleError:
        cause = build.get("failureInfo", {})
        detail = (cause.get("detail") or build.get("statusDetail") or "Google gives no reason").rstrip(".")
        bucket, _, folder = build.get("logsBucket", "").removeprefix("gs://").partition("/")
        try:
            tail = Bucket(self.client, bucket).tail(f"{folder}/log-{build['id']}.txt".lstrip("/"), _LOG_BYTES)
            text = re.sub(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]", "", tail.decode(errors="replace"))
            log = text.splitlines()[-_LOG_LINES:]
            quoted = "".join(["Its log ends:\n", *(f"  {line}\n" for line in log)])
        except (GoogleError, DeadlineError) as error:
            log, quoted = [], f"Its log cannot be read: {error}\n"
        message = f"The build {build['id']} ended in {build['status']}: {detail}. {quoted}See {build.get('logUrl')} "
        kind = "permission" if cause.get("type") == "PUSH_NOT_AUTHORIZED" else "failed"
        return GoogleError(message + "for all of it", kind, log=log)
