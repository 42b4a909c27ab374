"""The Google Cloud account, which both a cluster there and the upload of results use."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ..._google.names import check_project
from ..._google.options import AUTH_KINDS
from ..model import kinds
from ..model.kinds import Key
from ..model.setting import setting, wholly

_CREDENTIALS = {
    "auth_kind": Key(kinds.choice(*AUTH_KINDS), "Where tokens come from."),
    "service_account_file": Key(kinds.PATH, "The path of a JSON key."),
    "service_account_contents": Key(kinds.RAW, "That key itself."),
    "service_account_email": Key(kinds.TEXT, "Which of the machine's accounts to use."),
    "access_token": Key(kinds.TEXT, "A token. It must outlast the run."),
    "auth_scopes": Key(kinds.list_of(kinds.TEXT), "The scopes of the tokens."),
}


@dataclass(frozen=True)
class GoogleAccount:
    project: str | None = setting(
        kinds.then(kinds.TEXT, lambda project, name: check_project(project)),
        "The Google Cloud project. By default E(GCP_PROJECT), else the one that the credentials name.",
    )
    google_credentials: dict[str, Any] | None = setting(
        kinds.dictionary_of(_CREDENTIALS),
        "How to log in to Google. By default by C(GCP_*), else by Application Default Credentials.",
        hide=wholly,
        identity=False,
    )

    @property
    def options(self) -> dict[str, Any]:
        """For any of the Google modules."""
        return {**(self.google_credentials or {}), "project": self.project or ""}
