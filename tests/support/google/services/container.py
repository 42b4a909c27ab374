"""GKE: clusters, pools, their operations and their instance groups. One operation runs on a cluster at a time."""

import base64
import re
import secrets
from collections import defaultdict
from dataclasses import dataclass

from .. import gke_defaults as defaults
from ..errors import Refusal, busy, not_found

FAILURES = {
    "stockout": (14, "GCE_STOCKOUT", "Not all instances running in IGM after 35m. Expected 3, running 0."),
    "quota": (8, "GCE_QUOTA_EXCEEDED", "Not all instances running in IGM after 20s. Expected 3, running 1."),
    "ip_space": (8, None, "Not all instances running in IGM after 24s. Current errors: [IP_SPACE_EXHAUSTED]."),
    "quota_code_alone": (8, None, "Not all instances are running."),
    "status_message_alone": (None, None, "All cluster resources were brought up, but the cluster is unhealthy."),
}
UPDATES = {
    "desiredReleaseChannel": "releaseChannel",
    "desiredMonitoringConfig": "monitoringConfig",
    "desiredShieldedNodes": "shieldedNodes",
    "desiredPodAutoscaling": "podAutoscaling",
    "desiredClusterAutoscaling": "autoscaling",
}


@dataclass
class Running:
    operation: dict
    cluster: dict
    target: dict
    ends: float
    effect: object
    failure: str | None


def _shown(cluster):
    """An Autopilot cluster may list no pools."""
    return defaults.pruned(cluster | {"nodePools": []} if cluster["autopilot"].get("enabled") else cluster)


class Container:
    """`clusters` is by name in the API. `seconds` holds how long each type of operation takes.

    `backend(cluster)` gives the endpoint and the CA's PEM when a cluster comes up; `on_delete(cluster)` is called
    when one has gone.
    """

    def __init__(self, google):
        self.google = google
        self.clusters, self.operations, self.running, self.sizes = {}, {}, [], {}
        self.seconds = defaultdict(lambda: 0.2)
        self.missing_zones = []
        self.backend = lambda cluster: (google.address, b"no server backs this cluster")
        self.on_delete = lambda cluster: None
        self._failures = defaultdict(list)
        google.before_request.append(self.catch_up)
        google.route("compute.instanceGroupManagers.get", self._instance_group)
        for method, handler in {
            "clusters.create": self._create,
            "clusters.get": lambda request: _shown(self._cluster(request.params["name"])),
            "clusters.list": self._list,
            "clusters.update": self._update,
            "clusters.setResourceLabels": self._set_labels,
            "clusters.delete": self._delete,
            "clusters.nodePools.create": self._create_pool,
            "clusters.nodePools.update": self._update_pool,
            "clusters.nodePools.setSize": self._set_size,
            "clusters.nodePools.setManagement": self._set_management,
            "clusters.nodePools.delete": self._delete_pool,
            "operations.get": self._operation,
            "operations.list": self._list_operations,
        }.items():
            google.route(f"container.projects.locations.{method}", handler)

    def cluster(self, name):
        [found] = [each for each in self.clusters.values() if each["name"] == name]
        return found

    def pool(self, cluster, name):
        [found] = [each for each in self.cluster(cluster)["nodePools"] if each["name"] == name]
        return found

    def fail_operation(self, kind, failure):
        """The next operation of this type ends in one of FAILURES."""
        self._failures[kind].append(failure)

    def start(self, kind, cluster, target=None, effect=lambda: None, status="RECONCILING"):
        """Begin an operation. A test calls this for one of GKE's own."""
        for each in self.running:
            if each.cluster is cluster:
                raise busy(each.operation["name"])
        target = target or cluster
        link = cluster["selfLink"].replace(f"/{self.google.project}/", f"/{defaults.PROJECT_NUMBER}/")
        name = f"operation-{len(self.operations) + 1}-{secrets.token_hex(4)}"
        operation = {
            "name": name,
            "operationType": kind,
            "status": "RUNNING",
            "zone": cluster["location"],  # Also for a region. GKE leaves `location` out.
            "selfLink": f"{link.partition('/clusters/')[0]}/operations/{name}",
            "targetLink": link if target is cluster else f"{link}/nodePools/{target['name']}",
            "startTime": self.google.timestamp(),
        }
        if kind == "CREATE_CLUSTER":
            operation["detail"] = "Cluster is being deployed"
        failure = self._failures[kind].pop(0) if self._failures[kind] else None
        self.operations[operation["name"]] = operation
        self.running.append(
            Running(operation, cluster, target, self.google.now() + self.seconds[kind], effect, failure)
        )
        target["status"] = status
        return operation if target is cluster else operation | {"status": "PENDING"}

    def catch_up(self):
        for each in [each for each in self.running if each.ends <= self.google.now()]:
            self.running.remove(each)
            each.operation.update(status="DONE", endTime=self.google.timestamp(each.ends), detail="")
            each.target.update(status="RUNNING", conditions=[])
            if each.failure:
                self._spoil(each)
            else:
                each.effect()

    def _spoil(self, running):
        code, condition, message = FAILURES[running.failure]
        running.operation["statusMessage"] = message
        if code:
            running.operation["error"] = {"code": code, "message": message}
        creating = running.operation["operationType"].startswith("CREATE")
        whole = running.target is running.cluster
        running.target["status"] = "ERROR" if creating else "DEGRADED" if whole else "RUNNING_WITH_ERROR"
        running.target["conditions"] = [{"code": condition or "UNKNOWN", "message": message}]
        if condition:
            running.operation["clusterConditions" if whole else "nodepoolConditions"] = running.target["conditions"]

    def _cluster(self, name):
        if name.split("/")[1] != self.google.project:
            raise Refusal(403, f'Required "container.clusters.get" permission(s) for "{name}".')
        if name not in self.clusters:
            raise not_found(name)
        return self.clusters[name]

    def _standard(self, name):
        cluster = self._cluster(name)
        if cluster.get("autopilot", {}).get("enabled"):
            raise Refusal(400, "Autopilot node pools cannot be accessed or modified.")
        return cluster

    def _pool(self, name):
        parent, _, pool = name.partition("/nodePools/")
        cluster = self._standard(parent)
        for each in cluster["nodePools"]:
            if each["name"] == pool:
                return cluster, each
        raise not_found(name)

    def _list(self, request):
        location = request.params["parent"].rpartition("/")[2]
        clusters = [_shown(each) for each in self.clusters.values() if location in ("-", each["location"])]
        return defaults.pruned({"clusters": clusters, "missingZones": self.missing_zones})

    def _operation(self, request):
        name = request.params["name"].rpartition("/")[2]
        if name not in self.operations:
            raise not_found(name)
        return defaults.pruned(self.operations[name])

    def _list_operations(self, request):
        location = request.params["parent"].rpartition("/")[2]
        here = [each for each in reversed(self.operations.values()) if location in ("-", each["zone"])]
        return defaults.pruned({"operations": here})

    def _instance_group(self, request):
        name = request.params["instanceGroupManager"]
        if name not in self.sizes:
            raise not_found(name)
        return {"name": name, "targetSize": self.sizes[name]}

    def _place(self, cluster, pool, zones, size=None):
        """Give the pool an instance group in each zone."""
        names = [f"gke-{cluster['name']}-{pool['name']}-{cluster['location']}-{zone[-1]}-grp" for zone in zones]
        if size is None:
            size = self.sizes[pool["instanceGroupUrls"][0].rpartition("/")[2]]
        self.sizes |= dict.fromkeys(names, size)
        root = f"https://www.googleapis.com/compute/v1/projects/{self.google.project}/zones"
        urls = [f"{root}/{zone}/instanceGroupManagers/{name}" for zone, name in zip(zones, names, strict=True)]
        pool.update(locations=list(zones), instanceGroupUrls=urls)

    def _create(self, request):
        parent, given = request.params["parent"], request.body["cluster"]
        name = f"{parent}/clusters/{given['name']}"
        if name in self.clusters:
            raise Refusal(409, f"Already exists: {name}.")
        cluster = defaults.new_cluster(given, self.google.project, parent.rpartition("/")[2])
        self.clusters[name] = cluster
        cluster["createTime"] = re.sub(r"\.\d+Z", "+00:00", self.google.timestamp())

        def come_up():
            endpoint, authority = self.backend(cluster)
            cluster.update(endpoint=endpoint, masterAuth={"clusterCaCertificate": base64.b64encode(authority).decode()})
            for pool in cluster["nodePools"]:
                pool["status"] = "RUNNING"
                self._place(cluster, pool, pool["locations"], pool["initialNodeCount"])

        return self.start("CREATE_CLUSTER", cluster, effect=come_up, status="PROVISIONING")

    def _delete(self, request):
        name = request.params["name"]
        cluster = self._cluster(name)
        return self.start("DELETE_CLUSTER", cluster, None, lambda: self.on_delete(self.clusters.pop(name)), "STOPPING")

    def _set_labels(self, request):
        cluster = self._cluster(request.params["name"])
        if request.body.get("labelFingerprint") != cluster["labelFingerprint"]:
            raise Refusal(400, "Labels could not be set due to fingerprint mismatch.", status="FAILED_PRECONDITION")
        new = {"resourceLabels": request.body["resourceLabels"], "labelFingerprint": secrets.token_hex(4)}
        return self.start("SET_LABELS", cluster, effect=lambda: cluster.update(new), status="RUNNING")

    def _update(self, request):
        cluster, update = self._cluster(request.params["name"]), dict(request.body["update"])
        pool_name = update.pop("desiredNodePoolId", None)
        if len(update) != 1:
            raise Refusal(400, "Exactly one field of a cluster can be updated at a time.")
        [(key, value)] = update.items()
        if key == "desiredNodePoolAutoscaling":
            _, pool = self._pool(f"{request.params['name']}/nodePools/{pool_name}")
            return self.start("UPDATE_CLUSTER", cluster, effect=lambda: self._change(pool, {"autoscaling": value}))
        if key == "desiredMasterVersion":
            new = defaults.version(value)
            return self.start("UPGRADE_MASTER", cluster, effect=lambda: cluster.update(currentMasterVersion=new))
        if key == "desiredLocations":
            defaults.check_zones(cluster, value)

            def move():
                cluster["locations"] = value
                for pool in cluster["nodePools"]:
                    self._place(cluster, pool, value)

            return self.start("UPDATE_CLUSTER", cluster, effect=move)
        if value == {"channel": "UNSPECIFIED"}:
            value = {}
        for pool in cluster["nodePools"]:
            defaults.check_management(cluster | {UPDATES[key]: value}, pool["management"])
        return self.start("UPDATE_CLUSTER", cluster, effect=lambda: cluster.update({UPDATES[key]: value}))

    def _change(self, pool, fields):
        pool.update(fields)
        defaults.complete(pool)

    def _create_pool(self, request):
        cluster = self._standard(request.params["parent"])
        pool = defaults.new_pool(request.body["nodePool"], cluster)
        if any(each["name"] == pool["name"] for each in cluster["nodePools"]):
            raise Refusal(409, f"Already exists: {request.params['parent']}/nodePools/{pool['name']}.")
        operation = self.start(
            "CREATE_NODE_POOL",
            cluster,
            pool,
            lambda: self._place(cluster, pool, pool["locations"], pool["initialNodeCount"]),
            "PROVISIONING",
        )
        cluster["nodePools"].append(pool)
        return operation

    def _delete_pool(self, request):
        cluster, pool = self._pool(request.params["name"])
        return self.start("DELETE_NODE_POOL", cluster, pool, lambda: cluster["nodePools"].remove(pool), "STOPPING")

    def _set_size(self, request):
        cluster, pool = self._pool(request.params["name"])
        size = request.body["nodeCount"]
        operation = self.start("SET_NODE_POOL_SIZE", cluster, pool)
        self._place(cluster, pool, pool["locations"], size)  # The target moves at once, whether or not nodes come.
        return operation

    def _set_management(self, request):
        cluster, pool = self._pool(request.params["name"])
        management = request.body["management"]
        defaults.check_management(cluster, management)
        return self.start("SET_NODE_POOL_MANAGEMENT", cluster, pool, lambda: pool.update(management=management))

    def _update_pool(self, request):
        cluster, pool = self._pool(request.params["name"])
        config = {key: value for key, value in request.body.items() if key != "name"}
        if len({"machine" if key in ("machineType", "diskType", "diskSizeGb") else key for key in config}) != 1:
            raise Refusal(400, "Exactly one field of a node pool can be updated at a time.")
        zones, version = config.pop("locations", None), config.pop("nodeVersion", pool["version"])
        for key in config.keys() & {"labels", "resourceLabels", "tags", "taints"}:
            [config[key]] = config[key].values()
        if "diskSizeGb" in config:
            config["diskSizeGb"] = int(config["diskSizeGb"])
        defaults.refuse_managed(config)
        defaults.check_zones(cluster, zones or ())
        new = {"config": pool["config"] | config, "version": defaults.version(version)}

        def apply():
            self._change(pool, new)
            if zones:
                self._place(cluster, pool, zones)

        return self.start("UPGRADE_NODES", cluster, pool, apply)


def install(google):
    return Container(google)
