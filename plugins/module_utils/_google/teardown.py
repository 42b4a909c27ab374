"""Finds by label what runs made on Google Cloud, and deletes it in an order that strands nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import CancelledError, InputError, ScalebenchError
from .._kube.apply import Applier
from .._kube.changes import Change
from .._kube.client import Client as Kube
from .._kube.errors import UnknownKindError
from .._kube.options import Connection
from .._kube.resources import Selection, dig, title
from .._task import Deadline
from .client import Client, Json
from .errors import ApiError, GoogleError, classified
from .gke import disks, kubeconfig, reconcile
from .gke.api import Cluster, Operation
from .gke.volumes import VOLUMES
from .images.buckets import Bucket, buckets
from .images.builds import Builds, is_running, tags_of
from .images.registry import repositories
from .names import region_of, region_of_any
from .run_labels import CLUSTER, DISK, OWNER, RUN, bucket_name, label_value

# What makes Google create a load balancer. Each has a finalizer that holds it until the balancer is gone.
_BALANCED = (("gateway.networking.k8s.io/v1", "Gateway"), ("networking.k8s.io/v1", "Ingress"), ("v1", "Service"))
_RELEASE_SECONDS = 300


@dataclass(frozen=True)
class Scope:
    region: str
    labels: dict[str, str]

    @classmethod
    def of(cls, location: str, run_id: str | None, owner: str | None, cluster: str | None) -> Scope:
        if not run_id and owner is None:
            raise InputError("Set run_id or owner, to say which runs' resources to delete.")
        labels = {RUN: label_value(run_id)} if run_id else {OWNER: label_value(owner or "")}
        return cls(region_of_any(location), labels | ({CLUSTER: cluster} if cluster else {}))

    def holds(self, location: str, labels: Mapping[str, str]) -> bool:
        return RUN in labels and self.labels.items() <= labels.items() and region_of(location) == self.region


class Teardown:
    def __init__(self, client: Client, scope: Scope, kubeconfig_path: str | None) -> None:
        self._client, self._scope, self._kubeconfig = client, scope, kubeconfig_path
        self._acts = not client.task.check_mode
        self._deleted: list[str] = []
        self._errors: dict[str, ScalebenchError] = {}
        self._warnings: list[str] = []
        self._others: list[str] = []
        self._seconds: float | None = None

    def run(self, kinds: Collection[str], warn_of_others: bool) -> dict[str, Any]:
        self._client.token()  # Bad credentials are one error, not one for each search.
        if "clusters" in kinds:
            with self._noting_errors("any clusters"):
                self._clusters()
            with self._noting_errors("any disks"), self._searching("disks"):
                self._disks()
        if "images" in kinds:
            with self._noting_errors("any repositories"), self._searching("repositories"):
                self._repositories()
        if warn_of_others and self._others:
            self._warnings.append(
                f"Other runs have left: {'; '.join(self._others)}. "
                "To remove one, give its location and hpa_bench_run_id."
            )
        left = [f"{what}: {error}" for what, error in self._errors.items()]
        result = {"changed": bool(self._deleted), "deleted": self._deleted, "left": left}
        result |= {"delete_seconds": self._seconds, "warnings": self._warnings}
        if self._client.task.diff:
            result["diff"] = [{"prepared": f"deletes {each}\n"} for each in self._deleted]
        if left:
            kind = next(iter(self._errors.values())).details["error_kind"]
            heading = "This is left, and may cost money until teardown.yml succeeds:"
            raise ScalebenchError("\n".join([heading, *left]), error_kind=kind, **result)
        return result

    @contextmanager
    def _noting_errors(self, what: str) -> Iterator[None]:
        """Note a failure to delete `what`, and go on with the rest."""
        try:
            with classified():
                yield
        except CancelledError:
            raise
        except ScalebenchError as error:
            self._errors[what] = error

    @contextmanager
    def _searching(self, kind: str) -> Iterator[None]:
        """Go on if a search is refused. The plain benchmark needs neither these APIs nor permissions for them.

        An API that is disabled in our project holds nothing. One that is disabled in another project hides ours.
        """
        try:
            yield
        except ApiError as error:
            if error.kind not in ("api_disabled", "permission", "billing"):
                raise
            empty = self._client.is_about_project(error) if error.kind == "api_disabled" else None
            if empty is False:
                raise
            if empty is None:
                self._warnings.append(f"Could not look for {kind}. {error}")

    def _note(self, what: str) -> None:
        self._deleted.append(what)
        self._client.task.say(f"{'Deleted' if self._acts else 'Would delete'} {what}")

    def _is_ours(self, what: str, location: str, labels: Mapping[str, str]) -> bool:
        if not (ours := self._scope.holds(location, labels)) and RUN in labels:
            self._others.append(f"{what} in {location} (run {labels[RUN]} of {labels.get(OWNER) or 'nobody known'})")
        return ours

    def _list_clusters(self) -> Json:
        try:
            return self._client.request("container", "GET", f"v1/projects/{self._client.project}/locations/-/clusters")
        except ApiError as error:
            if error.kind == "api_disabled" and self._client.is_about_project(error):
                return {}
            raise

    def _clusters(self) -> None:
        """Delete the scope's clusters. A list with missing zones will do: an outage elsewhere must not stop this."""
        listing = self._list_clusters()
        ours = []
        for found in listing.get("clusters", ()):
            name, labels = found["name"], found.get("resourceLabels", {})
            if labels.get(CLUSTER) == name and self._is_ours(f"cluster {name}", found["location"], labels):
                cluster = Cluster(self._client, found["location"], name)
                with self._noting_errors(f"cluster {name}"):
                    if self._acts:
                        self._release(cluster, found)
                    ours.append(cluster)
        if self._acts:
            for cluster in ours[1:]:  # So that all go at once. An error comes again below.
                with suppress(GoogleError):
                    reconcile.remove(cluster, wait=False)
        for cluster in ours:
            with self._noting_errors(f"cluster {cluster.name}"):
                self._seconds = reconcile.remove(cluster).delete_seconds
                self._note(f"cluster {cluster.name}")
                self._forget(cluster)
        if unseen := [zone for zone in listing.get("missingZones", ()) if region_of(zone) == self._scope.region]:
            raise GoogleError(f"GKE cannot list the clusters in {', '.join(unseen)}", "unavailable")

    def _forget(self, cluster: Cluster) -> None:
        if self._acts and self._kubeconfig and Path(self._kubeconfig).exists():
            context = kubeconfig.context_name(self._client.project, cluster.location, cluster.name)
            try:
                kubeconfig.Kubeconfig(self._kubeconfig, context, check_mode=False).remove()
            except ScalebenchError as error:
                self._warnings.append(f"The context {context} stays. {error}")

    def _release(self, cluster: Cluster, found: Json | None) -> None:
        """Empty the cluster. A failure only warns, since the cluster costs the most.

        An operation can take the API server away, so a failure during one is tried again after it. If the operation
        outlasts the task, this raises and the cluster stays: GKE would refuse to delete it anyway.
        """
        while found and found.get("endpoint") and found["status"] not in ("PROVISIONING", "STOPPING"):
            errors, warnings = dict(self._errors), list(self._warnings)
            ended = {each.name for each in _operations(cluster) if each.done}
            if self._empty(found) and self._errors == errors:
                return
            overlapping = [each for each in _operations(cluster) if each.name not in ended]
            if not overlapping:
                return
            self._errors, self._warnings = errors, warnings
            self._client.pause(1, f"the API server of {cluster.name}", str(overlapping[-1]))
            for operation in overlapping:
                cluster.finish(operation, f"an operation on {cluster.name} to end, so that it can be emptied")
            found = cluster.get()

    def _empty(self, found: Json) -> bool:
        """Delete the load balancers and label the disks. False if the API server did not let us."""
        task = self._client.task
        deadline = task.deadline(min(self._client.deadline.seconds / 4, _RELEASE_SECONDS))
        try:
            kube = Kube(Connection(kubeconfig=kubeconfig.content(self._client, found), use_environment=False), task)
            try:
                self._delete_balancers(kube, deadline)
            finally:
                self._mark_disks(kube, deadline, found["resourceLabels"])
        except CancelledError:
            raise
        except ScalebenchError as error:
            self._warnings.append(
                f"The cluster {found['name']} goes without being emptied, so look for its forwarding rules and disks "
                f"in Google's console. {error}"
            )
            return False
        return True

    def _delete_balancers(self, kube: Kube, deadline: Deadline) -> None:
        changes = []
        for api_version, kind in _BALANCED:
            try:
                resource = kube.resource(api_version, kind, deadline)
            except UnknownKindError:
                continue
            for obj in kube.list(Selection(resource), deadline)[0]:
                if kind != "Service" or dig(obj, "spec", "type") == "LoadBalancer":
                    changes.append(Change(obj, resource, before=obj))
        applier = Applier(kube, deadline)
        applier.delete(changes)
        with self._noting_errors(f"the load balancers of {', '.join(title(each.wanted) for each in changes)}"):
            applier.wait_gone(changes)
            for change in changes:
                self._note(title(change.wanted))

    def _mark_disks(self, kube: Kube, deadline: Deadline, labels: Mapping[str, str]) -> None:
        """Label the disks that may be deleted. The cluster's labels will not do: any mounted disk gets them."""
        ours = {key: labels.get(key, "") for key in (RUN, OWNER, CLUSTER)}
        for volume in kube.list(Selection(VOLUMES), deadline)[0]:
            provisioned = dig(volume, "metadata", "annotations", "pv.kubernetes.io/provisioned-by")
            if disk := disks.Disk.behind(volume, self._client.project):
                disposable = provisioned and volume["spec"].get("persistentVolumeReclaimPolicy") == "Delete"
                if disposable:
                    with self._noting_errors(f"disk {disk.name} in {disk.location}, which must be deleted by hand"):
                        disk.add_labels(self._client, ours | {DISK: disk.name})
                elif provisioned:
                    self._warnings.append(f"The disk {disk.name} in {disk.location} stays, as its volume asks.")

    def _disks(self) -> None:
        for disk, found in list(disks.labelled(self._client, DISK)):
            if found["labels"][DISK] == disk.name and self._is_ours(
                f"disk {disk.name}", disk.location, found["labels"]
            ):
                with self._noting_errors(f"disk {disk.name}"):
                    if self._acts:
                        disk.delete(self._client)
                    self._note(f"disk {disk.name}")

    def _repositories(self) -> None:
        """Delete the repositories, each after its run's build and bucket, which only it leads to."""
        for repository, labels in list(repositories(self._client, self._scope.region)):
            what = f"repository {repository.name}"
            if self._is_ours(what, repository.location, labels):
                with self._noting_errors(what):
                    ours = {key: labels.get(key, "") for key in (RUN, OWNER, CLUSTER)}
                    self._cancel_builds(repository.url, ours)
                    self._delete_bucket(repository.url, ours)
                    if self._acts:
                        repository.delete(self._client)
                    self._note(what)

    def _cancel_builds(self, url: str, labels: Mapping[str, str]) -> None:
        builds, found = Builds(self._client), []
        with self._searching("builds"):
            found = builds.tagged(tags_of({RUN: labels[RUN]})[0])
        for build in filter(is_running, found):
            if any(image.startswith(f"{url}/") for image in build.get("images", ())):
                if self._acts:
                    builds.cancel(build)
                self._note(f"build {build['id']}")

    def _delete_bucket(self, url: str, labels: Mapping[str, str]) -> None:
        name, found = bucket_name(url), {}
        with self._searching("buckets"):
            found = buckets(self._client, name)
        if labels.items() <= found.get(name, {}).items():
            if self._acts:
                Bucket(self._client, name).delete()
            self._note(f"bucket {name}")


def _operations(cluster: Cluster) -> list[Operation]:
    """Those that GKE lists. A refusal must not keep the cluster from being emptied."""
    try:
        return cluster.operations()
    except GoogleError:
        return []
