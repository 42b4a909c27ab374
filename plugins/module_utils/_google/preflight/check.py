"""What gke_preflight does, from its options to its result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..._errors import InputError, ScalebenchError
from ..._task import Task
from ..client import Client, Json
from ..gke.options import zones_in
from ..gke.pool_spec import ACCOUNT, PoolSpec
from ..names import check_name, region_of, region_of_any
from . import access
from .accounts import check_account
from .apis import Apis
from .findings import Findings
from .quotas import Quotas

Params = Mapping[str, Any]


def check_project(params: Params, task: Task) -> Json:
    region = region_of_any(params["location"])
    _check_options(params, region)
    client = Client.from_params(params, task)
    client.token()  # Bad credentials are one error, not one for each check.
    findings = Findings()

    apis = Apis(client, region, findings)
    clusters = apis.clusters()
    # GKE cannot be enabled without Compute. If only Compute refuses, that is about the login's quota project.
    project = apis.compute_project(required=bool(findings.problems))
    if params["build"]:
        apis.check_for_build()
    is_new = not any(
        each["name"] == params["name"] and region_of(each["location"]) == region for each in clusters or ()
    )

    _check_access(client, params, project or {}, findings, is_new=is_new)
    quotas = []
    if project is None:
        findings.unchecked.append("The quotas, and any default account of the nodes: they need Compute Engine's API.")
    else:
        with findings.checking("The quotas"):
            quotas = Quotas(client, region, findings, is_new=is_new).check(params, project)

    result = {
        "changed": False,
        "problems": [text for _, text in findings.problems],
        "risks": findings.risks,
        "unchecked": findings.unchecked,
        "quotas": quotas,
    }
    message = findings.message(client.project)
    if findings.problems:
        raise ScalebenchError(message, error_kind=findings.problems[0][0], **result)
    return result | {"warnings": [message] if message else []}


def _check_options(params: Params, region: str) -> None:
    for account in params["node_service_accounts"]:
        if account not in ("auto", "default"):
            check_account(account, "node_service_accounts")
    if params["build_service_account"]:
        check_account(params["build_service_account"], "build_service_account")
    if params["pods"] and min(params["pods"].values()) <= 0:
        raise InputError("count and cpu in pods must be above 0.")
    if params["load_balancers"] < 0:
        raise InputError("load_balancers cannot be negative.")
    for pool in params["node_pools"]:
        check_name("machine_type", pool["machine_type"], 63)
        if pool["zones"]:
            zones_in(region, "zones", pool["zones"])
        if min(pool["nodes"], pool["max_nodes"] or 0, pool["disk_size"]) < 0:
            raise InputError(f"The sizes of the pool {pool['name']} cannot be negative.")


def _check_access(client: Client, params: Params, project: Json, findings: Findings, *, is_new: bool) -> None:
    checker = access.Access(client, findings)
    grants, duties = list(access.USE_CLUSTER), list(access.NODE_DUTIES)
    if is_new:
        grants.insert(0, access.CREATE_CLUSTER)
    if params["build"]:
        grants += access.BUILD
        duties.append(access.PULL)
    checker.check_caller(grants)

    accounts = [_node_account(each, client, project) for each in params["node_service_accounts"]]
    for account in dict.fromkeys(filter(None, accounts)):
        checker.check_may_use(account, required=is_new)
        checker.check_roles("the nodes'", account, duties)

    if params["build"]:
        builder = params["build_service_account"]
        if builder:
            checker.check_may_use(builder, required=True)
        else:
            builder = checker.default_build_account()
        if builder:
            checker.check_roles("the build's", builder, access.BUILD_DUTIES)


def _node_account(given: str, client: Client, project: Json) -> str | None:
    """The address that gke_cluster would settle on, if it can be known."""
    account = (
        PoolSpec("", {}, initial={ACCOUNT: given}).run_by(client.credentials.email, client.project).initial[ACCOUNT]
    )
    return project.get("defaultServiceAccount") if account == "default" else str(account)
