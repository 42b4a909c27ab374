"""The request that removes a pod, and what each answer to it means."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from .._kube.client import Client
from .._kube.errors import ApiError, KubeError
from .._kube.resources import PODS, Object, Selection, dig
from .pods import Pod

Removal = Literal["evicted", "deleted"]


class Kind(Enum):
    ACCEPTED = auto()
    GONE = auto()
    BUDGET = auto()  # A budget says no, for now.
    HELD = auto()  # An admission webhook says no, for now.
    OVERLAP = auto()  # Several budgets match, which no retry fixes.
    DENIED = auto()  # Any other lasting no to this pod.
    FORBIDDEN = auto()  # A permission is missing, or the credentials are not valid.
    THROTTLED = auto()
    CONFLICT = auto()
    RETRY = auto()
    UNKNOWN = auto()  # No answer, so it may have been carried out.


REFUSALS = (Kind.BUDGET, Kind.HELD, Kind.OVERLAP, Kind.DENIED)


@dataclass(frozen=True)
class Answer:
    kind: Kind
    reason: str = ""
    retry_after: float = 0


def interpret(error: KubeError) -> Answer:
    """What a request's failure means for its pod."""
    if not isinstance(error, ApiError):
        return Answer(Kind.UNKNOWN if error.transient else Kind.FORBIDDEN, str(error))
    message = str(error.status.get("message", "")).rstrip(".")
    said = f"the API server answered {error.code}: {message}"
    if error.code == 404:
        gone = dig(error.status, "details", "kind") in ("pods", "namespaces")
        return Answer(Kind.GONE) if gone else Answer(Kind.RETRY, said)
    if error.code == 409:
        return Answer(Kind.CONFLICT, said)
    if known := _known_refusal(error, message):
        return known
    from_rbac = " cannot " in message and " resource " in message and "denied" not in message
    if error.code == 401 or (error.code == 403 and from_rbac):
        return Answer(Kind.FORBIDDEN, said)
    if error.code >= 500:
        return Answer(Kind.UNKNOWN if error.transient else Kind.RETRY, said, error.retry_after or 0)
    return Answer(Kind.DENIED, said)


def _known_refusal(error: ApiError, message: str) -> Answer | None:
    """The answer for a refusal by a budget, a webhook, throttling or a namespace that is being deleted."""
    details = dig(error.status, "details", default={})
    causes = {cause.get("reason"): cause.get("message", "") for cause in dig(details, "causes", default=())}
    if "DisruptionBudget" in causes:
        # Its Retry-After only says that the status is stale, which seldom lasts for the 10 s that it asks.
        return Answer(Kind.BUDGET, causes["DisruptionBudget"].rstrip(".") or message)
    if "NamespaceTerminating" in causes:
        return Answer(Kind.RETRY, "its namespace is being deleted, which will remove it")
    if error.code == 429 and "admission webhook" in message:
        return Answer(Kind.HELD, message, error.retry_after or 0)
    if error.code == 429:
        return Answer(Kind.THROTTLED, "the API server is throttling requests", error.retry_after or 1)
    if error.code == 403 and dig(details, "kind") == "poddisruptionbudget":  # Its controller has fallen far behind.
        return Answer(Kind.BUDGET, message)
    if error.code == 500 and "more than one PodDisruptionBudget" in message:
        return Answer(Kind.OVERLAP, "more than one disruption budget selects it, which the API server does not allow")
    return None


def ask(client: Client, pod: Pod, removal: Removal, grace_period: int | None, seconds: float) -> Answer:
    """One request, for this very pod and not another of its name. In check mode it is a dry run."""
    options: Object = {"preconditions": {"uid": pod.uid}}
    if grace_period is not None and grace_period >= 0:
        options["gracePeriodSeconds"] = grace_period
    query = {"dryRun": "All"} if client.task.check_mode else {}
    if query:
        options["dryRun"] = ["All"]  # A DELETE with a body ignores the query.
    path = PODS.path(pod.namespace, pod.name)
    try:
        if removal == "deleted":
            client.send("DELETE", path, query=query, body=options, seconds=seconds)
        else:
            metadata = {"namespace": pod.namespace, "name": pod.name}
            body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata, "deleteOptions": options}
            client.send("POST", f"{path}/eviction", query=query, body=body, seconds=seconds)
    except KubeError as error:
        answer = interpret(error)
        return Answer(Kind.GONE) if answer.kind is Kind.CONFLICT and _is_gone(client, pod, seconds) else answer
    return Answer(Kind.ACCEPTED)


def _is_gone(client: Client, pod: Pod, seconds: float) -> bool:
    """By a list, which needs no further permission."""
    selection = Selection(PODS, pod.namespace, pod.name)
    try:
        found = client.once("GET", selection.path, query=selection.query, seconds=seconds)
    except KubeError:
        return False
    return all(each["metadata"]["uid"] != pod.uid for each in found.get("items") or ())
