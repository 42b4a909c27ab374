"""Builds a run's workload image with Cloud Build, into a repository of the run's own."""

from __future__ import annotations

from ...._errors import InputError
from ...._google import run_labels
from ..built_in_manifests import SOURCE_FOLDER
from ..playbook import Playbook, Result
from .base import Cluster, ClusterSpec


class ImageBuild:
    def __init__(self, spec: ClusterSpec, region: str, labels: dict[str, str], playbook: Playbook) -> None:
        self._account = spec.account.options
        self._repository = {"location": region, "name": run_labels.resource_name(spec.run_id or "")}
        self._labels = labels
        self._playbook = playbook
        self._started: Result = {}

    def refuse_foreign_repository(self) -> None:
        found = self._playbook.call("artifact_repository", self._account | self._repository, dry_run=True)
        if found["existed"]:
            raise InputError(
                f"The repository {found['url']} already exists, and a run uses only what it created. "
                "Choose another hpa_bench_run_id or, if a run left it, run teardown.yml."
            )

    def start(self, context: str | None, service_account: str | None) -> None:
        """Without a `context`, that of the built-in workload."""
        options = self._account | self._repository
        repository = self._playbook.call("artifact_repository", options | {"labels": self._labels, "image": "workload"})
        build = {
            "src": context or str(SOURCE_FOLDER),
            "image": repository["image"],
            "bucket": run_labels.bucket_name(repository["url"]),
            "labels": self._labels,
            "service_account": service_account,
            "wait": False,
        }
        self._started = self._playbook.call("image_build", self._account | build)

    def wait(self, cluster: Cluster) -> None:
        built = self._started
        if built["digest"] is None:
            build = {"image": built["image"], "build_id": built["build_id"]}
            built = self._playbook.call("image_build", self._account | build)
        cluster.built_image = self._started["image"]
        cluster.metadata["container_image_digest"] = built["digest"]
