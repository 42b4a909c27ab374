"""Google's refusals, in the shapes that its users have logged."""

STATUS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ALREADY_EXISTS",
    412: "FAILED_PRECONDITION",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class Refusal(Exception):
    """Raise it in a handler, or give it to `Google.fail`. `old_style` is how Compute and Storage give a reason."""

    def __init__(self, code, message, *, status=None, reason=None, old_style=False, headers=None, metadata=None):
        super().__init__(message)
        self.code, self.headers = code, headers or {}
        error = {"code": code, "message": message, "status": status or STATUS.get(code, "UNKNOWN")}
        if reason and old_style:
            error["errors"] = [
                {"message": message, "domain": "usageLimits" if code == 403 else "global", "reason": reason}
            ]
        elif reason:
            error["details"] = [{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": reason}]
            if metadata:
                error["details"][0]["metadata"] = metadata
        self.body = {"error": error}


def not_found(name):
    return Refusal(404, f"Not found: {name}.", reason="notFound", old_style=True)


def api_disabled(consumer):
    """`consumer` is a project's number or id."""
    message = f"This API has not been used in project {consumer} before or it is disabled."
    return Refusal(403, message, reason="SERVICE_DISABLED", metadata={"consumer": f"projects/{consumer}"})


def busy(operation="operation-0", reason="CLUSTER_ALREADY_HAS_OPERATION"):
    message = f"Cluster is running incompatible operation {operation}."
    return Refusal(400, message, status="FAILED_PRECONDITION", reason=reason)


BUSY_FORMERLY = Refusal(
    400,
    "Operation operation-0 is currently upgrading cluster c1. Please wait and try again once it is done.",
    status="FAILED_PRECONDITION",
)
TOO_MANY_OPERATIONS = Refusal(429, "Too many operations are running on this cluster.")
REGIONAL_QUOTA = Refusal(
    403,
    'Insufficient regional quota to satisfy request: resource "CPUS": request requires 24 and is short 16.',
    reason="INSUFFICIENT_QUOTA_REGIONAL",
)
PROJECT_QUOTA = Refusal(403, 'insufficient project quota to satisfy request: resource "CPUS_ALL_REGIONS".')
RATE_LIMIT = Refusal(
    403,
    "Quota exceeded for quota metric 'Read requests' of service 'compute.googleapis.com'.",
    reason="rateLimitExceeded",
    old_style=True,
)
PERMISSION = Refusal(403, 'Required "container.clusters.create" permission(s) for "projects/proj".')
API_DISABLED = Refusal(
    403, "This API has not been used in project proj before or it is disabled.", reason="SERVICE_DISABLED"
)
QUOTA_PROJECT_DENIED = Refusal(403, "The caller may not use that project.", reason="USER_PROJECT_DENIED")
INTERNAL = Refusal(500, "Internal error encountered.")
UNAVAILABLE = Refusal(503, "The service is currently unavailable.")
