"""What can go wrong between us and an API server."""

from __future__ import annotations

from typing import Any

from .._errors import ScalebenchError
from .text import parse_answer, printable


class KubeError(ScalebenchError):
    """`transient` says whether asking again may help."""

    transient = False


class CredentialsError(KubeError):
    """Credentials could not be loaded, or TLS refused them or the server."""


class ConfigError(CredentialsError):
    """The kubeconfig or a connection option is wrong. `problem` is our own sentence, never a library's."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"Cannot load the Kubernetes credentials: {problem}")


class UnreachableError(KubeError):
    """No answer came."""

    transient = True


class UnknownKindError(KubeError):
    """The server does not serve a kind."""


class ApiError(KubeError):
    """The server said no. The message is the server's own."""

    def __init__(self, request: str, status: dict[str, Any], retry_after: float | None = None) -> None:
        self.code: int = status.get("code", 0)
        self.status = status
        self.retry_after = retry_after
        self.transient = self.code in (429, 502, 503, 504) or (self.code == 500 and _is_storage_trouble(status))
        self.transient |= _is_quota_race(request, status)
        super().__init__(f"{request}: the API server answered {self.code}: {status.get('message', '')}")

    @property
    def reason(self) -> str:
        """The server's message and any notes, without the request."""
        return "\n".join([str(self.status.get("message", "")), *self.notes])

    @classmethod
    def from_response(cls, request: str, code: int, body: bytes, retry_after: str) -> ApiError:
        try:
            status = parse_answer(body)
        except ValueError:
            status = None
        if not isinstance(status, dict) or status.get("kind") != "Status":
            status = {"message": printable(" ".join(body[:300].decode(errors="replace").split()))}
        return cls(request, {**status, "code": code}, float(retry_after) if retry_after.isdigit() else None)


def _is_storage_trouble(status: dict[str, Any]) -> bool:
    """500 is also how the server reports a manifest that does not fit its schema, which no retry fixes."""
    message = status.get("message", "")
    return status.get("reason") == "ServerTimeout" or any(word in message for word in ("etcdserver", "rpc error"))


def _is_quota_race(request: str, status: dict[str, Any]) -> bool:
    """Whether admission lost a race to count the object in a quota, such as GKE's `gke-resource-quotas`.

    Nothing was written then. A conflict on the very quota that the request writes is the caller's own.
    """
    details = status.get("details") or {}
    kind, name = details.get("kind"), details.get("name")
    about_a_quota = status.get("reason") == "Conflict" and kind in ("resourcequotas", "clusterresourcequotas")
    return about_a_quota and not request.endswith(f"/{kind}/{name}")
