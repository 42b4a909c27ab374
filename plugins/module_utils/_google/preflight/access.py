"""The caller's permissions, and the roles of the accounts that the nodes and the build run as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..client import Client
from .findings import Findings

_ACT_AS = "iam.serviceAccounts.actAs"


@dataclass(frozen=True)
class Grant:
    """Permissions, and a role that has them."""

    role: str
    permissions: tuple[str, ...]
    # Whether only the project can grant them. Others may come from a bucket, a repository or the cluster's RBAC.
    project_only: bool = True


# Who cannot delete a cluster had better not create one.
CREATE_CLUSTER = Grant(
    "container.admin", ("container.clusters.create", "container.clusters.list", "container.clusters.delete")
)
USE_CLUSTER = (
    Grant("container.admin", ("container.clusters.get", "container.operations.get", "container.operations.list")),
    Grant("container.admin", ("container.namespaces.create", "container.deployments.create"), project_only=False),
)
BUILD = (
    Grant("artifactregistry.admin", ("artifactregistry.repositories.create",)),
    Grant("artifactregistry.admin", ("artifactregistry.repositories.delete",), project_only=False),
    Grant("cloudbuild.builds.editor", ("cloudbuild.builds.create", "cloudbuild.builds.get")),
    Grant("storage.admin", ("storage.buckets.create",)),
    Grant("storage.admin", ("storage.buckets.delete", "storage.objects.create"), project_only=False),
)


@dataclass(frozen=True)
class Duty:
    """What an account must do, and the roles that let it. The first is the one to recommend."""

    what: str
    roles: tuple[str, ...]


_BASIC = ("editor", "owner")
_NODE = ("container.defaultNodeServiceAccount", "container.nodeServiceAccount")
_BUILDER = "cloudbuild.builds.builder"
_PUSHERS = ("artifactregistry.writer", "artifactregistry.repoAdmin", "artifactregistry.admin", _BUILDER, *_BASIC)
NODE_DUTIES = (
    Duty(
        "write the metrics that the HPA profile PERFORMANCE scales by", (*_NODE, "autoscaling.metricsWriter", *_BASIC)
    ),
    Duty("write the nodes' metrics", (*_NODE, "monitoring.metricWriter", "monitoring.editor", *_BASIC)),
)
PULL = Duty("pull the built image", ("artifactregistry.reader", "viewer", *_PUSHERS))
BUILD_DUTIES = (
    Duty("read the source and write the log", (_BUILDER, "storage.admin", *_BASIC)),
    Duty("push the image", _PUSHERS),
)


class Access:
    def __init__(self, client: Client, findings: Findings) -> None:
        self._client, self._findings = client, findings

    def check_caller(self, grants: Sequence[Grant]) -> None:
        with self._findings.checking("Your permissions"):
            asked = [permission for grant in grants for permission in grant.permissions]
            held = self._held("cloudresourcemanager", f"projects/{self._client.project}", asked)
            for grant in grants:
                if missing := [each for each in grant.permissions if each not in held]:
                    text = f"You do not have {', '.join(missing)} on the project. Ask for roles/{grant.role}."
                    self._findings.add("permission", text, certain=grant.project_only)

    def check_may_use(self, account: str, *, required: bool) -> None:
        with self._findings.checking(f"Whether you may use {account}"):
            if not self._held("iam", f"projects/-/serviceAccounts/{account}", [_ACT_AS]):
                text = f"You do not have {_ACT_AS} on {account}. Check its address, and ask for "
                self._findings.add("permission", text + "roles/iam.serviceAccountUser on it.", certain=required)

    def check_roles(self, whose: str, account: str, duties: Sequence[Duty]) -> None:
        """Never a failure: a role can also come from a folder or a group, or be a custom one."""
        with self._findings.checking(f"The roles of {whose} account {account}"):
            member = f"serviceAccount:{account}"
            held = {role.removeprefix("roles/") for role, members in self._bindings if member in members}
            unmet = [duty for duty in duties if held.isdisjoint(duty.roles)]
            if unmet:
                roles = " and ".join(dict.fromkeys(f"roles/{duty.roles[0]}" for duty in unmet))
                self._findings.risks.append(
                    f"The project gives {whose} account {account} no known role to "
                    f"{', or to '.join(duty.what for duty in unmet)}. Grant it {roles}."
                )

    def default_build_account(self) -> str | None:
        with self._findings.checking("The build's default account"):
            path = f"v1/projects/{self._client.project}/locations/global/defaultServiceAccount"
            name = str(self._client.request("cloudbuild", "GET", path).get("serviceAccountEmail", ""))
            return name.rpartition("/")[2]
        return None

    def _held(self, api: str, resource: str, permissions: list[str]) -> list[str]:
        path = f"v1/{resource}:testIamPermissions"
        return list(self._client.request(api, "POST", path, body={"permissions": permissions}).get("permissions", ()))

    @cached_property
    def _bindings(self) -> list[tuple[str, list[str]]]:
        path = f"v1/projects/{self._client.project}:getIamPolicy"
        body = {"options": {"requestedPolicyVersion": 3}}  # An older version renames the roles that have a condition.
        policy = self._client.request("cloudresourcemanager", "POST", path, body=body)
        return [(each["role"], each.get("members", [])) for each in policy.get("bindings", ())]
