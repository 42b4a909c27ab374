"""Whether the APIs are enabled.

Each is asked a harmless question. Service Usage could list them, but it needs a permission of its own, and would miss
an API that is disabled in the login's quota project.
"""

from __future__ import annotations

from ..client import Client, Json
from ..errors import ApiError
from .findings import Findings, cause

_STOPS_A_RUN = ("api_disabled", "billing")


class Apis:
    def __init__(self, client: Client, region: str, findings: Findings) -> None:
        self._client, self._region, self._findings = client, region, findings

    def clusters(self) -> list[Json] | None:
        """The project's clusters, or None if GKE does not list them."""
        listing = self._ask("container", f"v1/projects/{self._client.project}/locations/-/clusters")
        return None if listing is None else list(listing.get("clusters", ()))

    def compute_project(self, *, required: bool) -> Json | None:
        return self._ask("compute", f"compute/v1/projects/{self._client.project}", required=required)

    def check_for_build(self) -> None:
        project = self._client.project
        self._ask("artifactregistry", f"v1/projects/{project}/locations/{self._region}/repositories")
        self._ask("cloudbuild", f"v1/projects/{project}/locations/global/builds", {"filter": 'tags="scalebench"'})
        self._ask("storage", "storage/v1/b", {"project": project, "prefix": "scalebench"})

    def _ask(self, api: str, path: str, query: Json | None = None, *, required: bool = True) -> Json | None:
        service = f"{api}.googleapis.com"
        with self._findings.checking(f"The API {service}"):
            try:
                return self._client.request(api, "GET", path, query=query)
            except ApiError as error:
                if error.kind not in _STOPS_A_RUN:
                    raise
                self._findings.add(error.kind, self._explained(service, error), certain=required)
        return None

    def _explained(self, service: str, error: ApiError) -> str:
        """Enabling an API in the task's project does not help if Google looked at another."""
        if error.kind != "api_disabled" or self._client.is_about_project(error) is False:
            return str(error)
        advice = f"Enable it: gcloud services enable {service} --project {self._client.project}"
        return f"{service} is disabled. {advice} (Google says: {cause(error)})"
