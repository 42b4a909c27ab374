"""What the providers on Google Cloud share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ...._errors import InputError
from ...._google import run_labels
from ...._google.names import check_name, discreet, is_zone, region_of_any
from ...._google.preflight.accounts import check_account
from ...._values import POSITIVE, SECONDS, Range, number, whole_number
from ...model import kinds
from ...model.setting import setting
from ..playbook import ModuleFailedError, Playbook, Result
from . import gke_options, google_preflight
from .base import Cluster, ClusterSpec, Provider
from .google_image import ImageBuild

if TYPE_CHECKING:
    from ..settings import Settings

_CONTROL_PLANE = "container_cluster_control_plane"
# They repeat what the settings say, so they must not set a run apart from an older one whose samples have none of them.
_IMPLIED_METADATA = (
    "container_cluster_gke_shielded_nodes",
    "container_cluster_gke_gvnic",
    "container_cluster_disks_labelled",
    "load_bypasses_balancer",
)


@dataclass(frozen=True)
class GoogleProvider(Provider):
    autopilot: ClassVar[bool]
    default_dns_timeout: ClassVar[float]
    uses_google_account = True
    default_size = "perfkit"
    default_load_from = "pods"
    adds_load_nodes = True

    location: str = setting(
        kinds.TEXT,
        "A zone, several zones joined by commas, or a region. V(gke) and V(autopilot) need it. With a zone, "
        "the nodes are in it and the control plane is regional. Autopilot takes the zone's region.",
    )
    gke_options: dict[str, Any] | None = setting(
        kinds.DICTIONARY,
        "More options of M(scalebench.kube.gke_cluster), such as C(release_channel) or C(node_pools).",
        hide=discreet,
    )
    build_image: bool | None = setting(
        kinds.BOOLEAN,
        "Build the built-in workload's image with Cloud Build while the cluster comes up, into a repository that goes "
        "with the run.",
    )
    build_context: str | None = setting(
        kinds.FOLDER,
        "A folder with a Dockerfile to build in that way. Your manifests' templates find the image in "
        "C(hpa_bench_built_image).",
        identity=False,  # The image's digest is in the run's metadata.
    )
    build_service_account: str | None = setting(
        kinds.TEXT,
        "The address of the service account that runs that build. By default the project's choice.",
        identity=False,
    )
    preflight: bool | None = setting(
        kinds.BOOLEAN,
        "Whether to check the project with M(scalebench.kube.gke_preflight) before anything is created. By default it "
        "is checked.",
        identity=False,
    )
    # These follow from the role's other variables.
    cluster_options: dict[str, Any] = field(default_factory=dict, repr=False)
    kubeconfig_file: str = "~/.kube/scalebench"
    dns_timeout: float | None = None
    load_workers: int = 0
    # A zonal control plane is away while GKE resizes it, which it does as nodes are added.
    regional_control_plane: bool = False
    workload_demand: dict[str, Any] = field(default_factory=dict)  # Options of gke_preflight.
    run_metadata: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def for_cluster_role(cls, variables: Mapping[str, Any]) -> Self:
        given = super().for_cluster_role(variables)
        timeout = variables.get("dns_timeout")
        return replace(
            given,
            cluster_options=given.gke_options or {},
            kubeconfig_file=variables.get("kubeconfig") or given.kubeconfig_file,
            dns_timeout=number(timeout, "cluster_dns_timeout", POSITIVE, SECONDS) if timeout else None,
            load_workers=whole_number(variables.get("load_workers") or 0, "cluster_load_workers", Range(0)),
        )

    def for_benchmark(self, settings: Settings) -> Self:
        self._check_build(settings)
        metadata: dict[str, Any] = {"container_cluster_disks_labelled": "at_teardown"}
        if not settings.request.url:  # Where a URL leads is not known.
            metadata["load_bypasses_balancer"] = settings.load.load_from == "pods"
        return replace(
            self,
            dns_timeout=settings.workload.ready_timeout,
            load_workers=settings.load.needs_nodes_for,
            regional_control_plane=True,
            run_metadata=metadata,
        )

    def sized_for(self, variants: Sequence[Settings]) -> Self:
        return replace(self, workload_demand=google_preflight.of_workload(variants))

    def _check_build(self, settings: Settings) -> None:
        if self.build_context and self.build_image is False:
            raise InputError("hpa_bench_build_context is set, and hpa_bench_build_image is false. Set only one.")
        if self.builds_image and settings.built_in.image:
            raise InputError("hpa_bench_image names an image, and another is to be built. Ask for only one.")
        if self.build_image and settings.workload.is_users and not self.build_context:
            raise InputError("To build an image for hpa_bench_manifests, name its folder in hpa_bench_build_context.")
        if self.build_service_account:
            check_account(self.build_service_account, "hpa_bench_build_service_account")
            if not self.builds_image:
                raise InputError(
                    "hpa_bench_build_service_account is set, and nothing is built. "
                    "Set hpa_bench_build_image or hpa_bench_build_context."
                )

    def check(self, spec: ClusterSpec, playbook: Playbook, *, teardown: bool) -> None:
        """By gke_cluster's own rules, so that nothing is built for a cluster that it would refuse."""
        if not self.location:
            raise InputError(
                f"hpa_bench_provider={self.name} needs hpa_bench_location: a zone such as us-central1-a, "
                "or a region such as us-central1."
            )
        region_of_any(self.location)
        if teardown:
            return
        check_name("hpa_bench_cluster_name", cluster_name(spec))
        checked = self._checked_options(spec, playbook)
        from ...._google.gke.cluster_spec import cluster_from

        cluster_from(checked)
        if self.build_context:
            playbook.require("pathspec")
            from ...._google.images.build_context import Context

            Context.of(self.build_context)

    def _checked_options(self, spec: ClusterSpec, playbook: Playbook) -> dict[str, Any]:
        options = self.cluster_options | self._place(spec) | {"autopilot": self.autopilot}
        return playbook.validate("gke_cluster", options, "hpa_bench_gke_options")

    def reserve(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        if self.preflight is not False and not playbook.check_mode:
            self._check_project(spec, playbook)
        if self.builds_image:
            ImageBuild(spec, self.region, self._labels(spec), playbook).refuse_foreign_repository()
        place, found = self._find(spec, playbook)
        cluster.reservation = {"place": place, "labels": self._take_ownership(spec, cluster, found)}
        cluster.created_repository = self.builds_image

    def present(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        """Any image is built while the cluster comes up."""
        build = ImageBuild(spec, self.region, self._labels(spec), playbook)
        if self.builds_image:
            build.start(self.build_context, self.build_service_account)
        place, labels = cluster.reservation["place"], cluster.reservation["labels"]
        options = self.cluster_options | spec.account.options | place
        if self._zone and place["location"] == self.region:
            options.setdefault("node_locations", [self._zone])
        options |= {
            "autopilot": self.autopilot,
            "labels": (self.cluster_options.get("labels") or {}) | labels,
            "kubeconfig": self.kubeconfig_file,
        }
        made = playbook.call("gke_cluster", options)
        if playbook.check_mode:
            return
        cluster.connection = {"kubeconfig": made["kubeconfig"], "context": made["context"], "use_environment": False}
        cluster.metadata = _metadata(made) | self.run_metadata
        if self._zone:
            control_plane = "zonal" if is_zone(made["location"]) else "regional"
            cluster.metadata |= {"container_cluster_zone": self._zone, _CONTROL_PLANE: control_plane}
        if made["created"]:
            cluster.note_duration("create", made["create_seconds"])
        dns_seconds = self._wait_for_dns(cluster, playbook)
        if cluster.lifecycle and dns_seconds is not None:
            cluster.note_duration("ready", made["ready_seconds"] + dns_seconds)
        self._add_to_cluster(spec, cluster, made, labels, playbook)
        if self.builds_image:
            build.wait(cluster)

    def _check_project(self, spec: ClusterSpec, playbook: Playbook) -> None:
        options = spec.account.options | self.workload_demand
        options |= google_preflight.of_cluster(self._checked_options(spec, playbook), self._load_pool_size())
        options |= {
            "name": cluster_name(spec),
            "location": self.region,
            "build": self.builds_image,
            "build_service_account": self.build_service_account,
        }
        try:
            playbook.call("gke_preflight", options)
        except ModuleFailedError as error:
            if error.result.get("problems"):
                error.add_note(
                    "Nothing was created. If the check is wrong about your project, set hpa_bench_preflight to false, "
                    "or cluster_preflight in the role cluster."
                )
            raise

    def _load_pool_size(self) -> dict[str, Any] | None:
        """The name, machine type and nodes of the pool that sends the load, if the provider adds one."""
        return None

    def _find(self, spec: ClusterSpec, playbook: Playbook) -> tuple[dict[str, Any], Result]:
        """Where the cluster is or is to be, and what is there now.

        For a zone, a kept cluster may be zonal or regional. Either is used, so that no second one is billed.
        """

        def look(place: dict[str, Any]) -> Result:
            return playbook.call("gke_cluster_info", spec.account.options | place)

        given = self._place(spec)
        found = look(given)
        if not self._zone or _is_usable(found):
            return given, found
        regional = given | {"location": self.region}
        in_region = look(regional)
        if self.regional_control_plane or (_is_usable(in_region) and self._is_owners(spec, in_region)):
            return regional, in_region
        return given, found

    def _is_owners(self, spec: ClusterSpec, found: Result) -> bool:
        labels = self._labels(spec)
        return all(found["labels"].get(key) == labels[key] for key in (run_labels.CLUSTER, run_labels.OWNER))

    def _take_ownership(self, spec: ClusterSpec, cluster: Cluster, found: Result) -> dict[str, str]:
        """Returns the cluster's labels. One that an earlier run of the owner kept stays that run's."""
        labels, name = self._labels(spec), cluster_name(spec)
        if found["exists"] and not self._is_owners(spec, found):
            raise InputError(
                f"The cluster {name} already exists, and no run of this owner created it. "
                "Choose another name, or use it with the provider existing."
            )
        if _is_usable(found):
            return labels | {run_labels.RUN: found["labels"].get(run_labels.RUN, "")}
        cluster.created = True
        return labels

    def _wait_for_dns(self, cluster: Cluster, playbook: Playbook) -> float | None:
        """Returns the seconds that it took."""
        dns = {"api_version": "apps/v1", "kind": "Deployment", "namespace": "kube-system", "name": "kube-dns"}
        wait = {"success": [{"condition": "Available"}], "timeout": self.dns_timeout or self.default_dns_timeout}
        return float(playbook.call("job_wait", cluster.connection | dns | wait)["elapsed"])

    def _add_to_cluster(
        self, spec: ClusterSpec, cluster: Cluster, made: Result, labels: dict[str, str], playbook: Playbook
    ) -> None:
        """What comes after the cluster is ready, and is no part of its times."""

    def operations(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> list[dict[str, Any]]:
        place = self._place(spec)
        if cluster.metadata.get(_CONTROL_PLANE) == "regional":
            place["location"] = self.region
        found = playbook.call("gke_cluster_info", spec.account.options | place | {"operations": True})
        return list(found.get("operations", ()))

    def not_in_identity(self) -> list[str]:
        return [*super().not_in_identity(), *(f"metadata.{key}" for key in _IMPLIED_METADATA)]

    def absent(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> bool:
        options = self._scope(spec) | {"cluster": cluster_name(spec), "kubeconfig": self.kubeconfig_file}
        removed = playbook.call("gke_teardown", options | {"remove": ["clusters"]})
        cluster.note_duration("delete", removed["delete_seconds"])
        return f"cluster {cluster_name(spec)}" in removed["deleted"]

    def remove_extras(self, spec: ClusterSpec, cluster: Cluster, playbook: Playbook) -> None:
        if cluster.created_repository:
            playbook.call("gke_teardown", self._scope(spec) | {"cluster": cluster_name(spec), "remove": ["images"]})

    def remove_leftovers(self, spec: ClusterSpec, playbook: Playbook) -> None:
        playbook.call("gke_teardown", self._scope(spec) | {"cluster": spec.name, "warn_of_others": True})

    def kept_notice(self, spec: ClusterSpec, cluster: Cluster) -> str:
        state = "is still there, and costs" if cluster.connection else "may be there, and cost"
        return f"The cluster {cluster_name(spec)} {state} money. teardown.yml removes it."

    def plan_facts(self, spec: ClusterSpec, *, teardown: bool) -> dict[str, Any]:
        if teardown:
            return {"google": {"region": self.region}}
        build = {"context": self.build_context, "repository": run_labels.resource_name(spec.run_id or "")}
        return {
            "google": self._place(spec)
            | {
                "region": self.region,
                "autopilot": self.autopilot,
                "labels": self._labels(spec),
                "options": discreet(self.cluster_options),
                "build": build if self.builds_image else None,
            }
        }

    @property
    def builds_image(self) -> bool:
        return bool(self.build_image or self.build_context)

    @property
    def region(self) -> str:
        return region_of_any(self.location or "")

    @property
    def _zone(self) -> str | None:
        """The location, if it is one zone of a Standard cluster."""
        return self.location if is_zone(self.location) and not self.autopilot else None

    def _place(self, spec: ClusterSpec) -> dict[str, Any]:
        return {"name": cluster_name(spec), "location": self.region if self.autopilot else self.location}

    def _labels(self, spec: ClusterSpec) -> dict[str, str]:
        return run_labels.of(spec.run_id or cluster_name(spec), spec.owner, cluster_name(spec))

    def _scope(self, spec: ClusterSpec) -> dict[str, Any]:
        """The options by which gke_teardown finds what is the run's, or without a run id the owner's."""
        return spec.account.options | {"location": self.region, "run_id": spec.run_id, "owner": spec.owner}


def cluster_name(spec: ClusterSpec) -> str:
    return spec.name or run_labels.resource_name(spec.run_id or "")


def _is_usable(found: Result) -> bool:
    return bool(found["exists"] and found["status"] != "STOPPING")


def _metadata(made: Result) -> dict[str, Any]:
    """A kept cluster already has the pool that sends load, which is no part of what is measured."""
    metadata = dict(made["sample_metadata"])
    names = [pool["name"] for pool in made["node_pools"]]
    if gke_options.LOAD_POOL in names:
        names.remove(gke_options.LOAD_POOL)
        metadata |= {"container_cluster_nodepools": ",".join(names), "container_cluster_num_nodepools": len(names)}
    return metadata
