"""What can go wrong between us and Google, sorted into the kinds that a playbook finds in `error_kind`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from .._errors import DeadlineError, InputError, ScalebenchError

_ADVICE = {
    "quota": "Ask for more quota under IAM & Admin > Quotas, or for fewer or smaller machines.",
    "stockout": "Google has run out of these machines there. Try another zone or machine type, or try later.",
    "permission": "Grant the account the permission, or check the project's id.",
    "api_disabled": "Enable the API under APIs & Services, and try again in a few minutes.",
    "billing": "Link the project to an open billing account under Billing, and try again in a few minutes.",
    "ip_space": "If the network has no free range, delete unused clusters, or set a smaller cluster_ipv4_cidr or "
    "another network. If a range is full, use fewer nodes, or a new cluster with a larger cluster_ipv4_cidr or "
    "subnetwork.",
    "credentials": "Check auth_kind and its key or token.",
}
_ADDRESS_QUOTA_ADVICE = (
    "Each node and each load balancer takes an external address. Ask for more IN_USE_ADDRESSES under "
    "IAM & Admin > Quotas, or for fewer and larger machines."
)
_HEADING = {
    "billing": "Billing disabled",
    "ip_space": "Out of IP addresses",
    "quota": "Out of quota",
    "stockout": "Stockout",
    "permission": "Permission denied",
    "api_disabled": "API disabled",
}

# The first match wins. Google's reasons are sometimes absent, so its words count too.
_SIGNS = {
    "billing": r"BILLING_DISABLED|BILLING_NOT_FOUND|billingNotEnabled|requires billing|has billing disabled"
    r"|billing (must be|is not|has not been) enabled|billing account for .{1,80} is (disabled|not found)",
    "ip_space": r"IP_SPACE_EXHAUSTED|IP space of \S+ is exhausted|not have available private IP space",
    "api_disabled": r"SERVICE_DISABLED|accessNotConfigured|has not been used in project|API is not enabled",
    "stockout": r"GCE_STOCKOUT|RESOURCE_POOL_EXHAUSTED|does not have enough resources",
    "busy": r"CLUSTER_ALREADY_HAS_OPERATION|incompatible operation|Please wait and try again",
    "rate_limit": r"rate_?Limit_?Exceeded",
    "conflict": r"fingerprint mismatch",
    "quota": r"INSUFFICIENT_QUOTA|QUOTA_?EXCEEDED|insufficient (regional |project )?quota|project quota"
    r"|quota '?\w+'? exceeded",
}
_BY_STATUS = {
    400: "invalid",
    401: "credentials",
    403: "permission",
    404: "not_found",
    408: "unavailable",
    409: "conflict",
    412: "conflict",
    429: "rate_limit",
}
_BY_RPC_CODE = {3: "invalid", 5: "not_found", 6: "conflict", 7: "permission", 8: "quota"}


class GoogleError(ScalebenchError):
    """`kind` reaches the task's result as `error_kind`."""

    def __init__(self, message: str, kind: str, **details: Any) -> None:
        heading = f"{_HEADING[kind]}. " if kind in _HEADING else ""
        advice = _ADVICE.get(kind, "")
        if kind == "quota" and "IN_USE_ADDRESSES" in message:
            advice = _ADDRESS_QUOTA_ADVICE
        super().__init__(f"{heading}{message.rstrip('. ')}. {advice}".strip(), error_kind=kind, **details)
        self.kind = kind
        self.retry_after: float | None = None

    @property
    def transient(self) -> bool:
        """Whether asking again may help."""
        return self.kind in ("busy", "rate_limit", "unavailable")


class ApiError(GoogleError):
    """Google said no. `code` is the HTTP status, and `text` Google's own message.

    `quota_project` is the one that the request named. `consumer` is the id or number of the project in which Google
    found an API disabled, if it says so.
    """

    def __init__(
        self, request: str, code: int, body: bytes, retry_after: str = "", quota_project: str | None = None
    ) -> None:
        try:
            error = json.loads(body)["error"]
            self.text: str = error["message"]
            reasons = [each.get("reason", "") for each in (*error.get("details", ()), *error.get("errors", ()))]
        except (ValueError, LookupError, TypeError, AttributeError):
            self.text, reasons = " ".join(body[:300].decode(errors="replace").split()), []
        self.code = code
        self.quota_project = quota_project
        self.consumer = _consumer(body.decode(errors="replace"))
        kind = _recognise([self.text, *reasons]) or _BY_STATUS.get(code, "unavailable" if code >= 500 else "failed")
        super().__init__(f"{request}: Google answered {code}: {self.text}", kind)
        self.retry_after = float(retry_after) if retry_after.isdigit() else None


def _consumer(body: str) -> str | None:
    named = re.search(r'"consumer":\s*"projects/([^"]+)"', body) or re.search(r"used in project (\S+) before", body)
    return named[1] if named else None


def failure(what: str, report: Mapping[str, Any], otherwise: str = "failed") -> GoogleError:
    """The error for a failed operation, or a broken cluster or pool, from all that `report` says of the cause."""
    error = report.get("error") or {}
    conditions = [
        each for key in ("conditions", "clusterConditions", "nodepoolConditions") for each in report.get(key, ())
    ]
    said = [error.get("message"), report.get("statusMessage"), *(each.get("message") for each in conditions)]
    texts = list(dict.fromkeys(text.strip() for text in said if text))
    codes = [each["code"] for each in conditions if each.get("code")]
    kind = _recognise([*texts, *codes])
    if kind in (None, "busy", "rate_limit"):  # What has ended is not fixed by waiting.
        kind = otherwise if kind else _BY_RPC_CODE.get(error.get("code", 0))
    return GoogleError(f"{what}: {' '.join(texts or codes) or 'Google gives no reason'}", kind or otherwise)


def _recognise(texts: Iterable[str]) -> str | None:
    text = "\n".join(texts)
    return next((kind for kind, signs in _SIGNS.items() if re.search(signs, text, re.IGNORECASE)), None)


@contextmanager
def classified() -> Iterator[None]:
    """Gives every error an `error_kind`. Also a decorator, for a module's `run`."""
    try:
        yield
    except ScalebenchError as error:
        kinds = {InputError: "invalid", DeadlineError: "timeout"}
        error.details.setdefault("error_kind", kinds.get(type(error), "failed"))
        raise
