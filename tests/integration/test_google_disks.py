"""gke_disk_labels and gke_teardown, with claims and Services of a real API server."""

# ruff: noqa: F811

import json
import threading
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._google import run_labels
from ansible_collections.scalebench.kube.plugins.modules import gke_disk_labels, gke_teardown

from tests.integration.test_google_failures import backing, cluster  # noqa: F401
from tests.support import gke
from tests.support.backed_google import left
from tests.support.google import errors
from tests.support.kubelet import MERGE
from tests.support.modules import call

DRIVER, ZONE, REGION = "pd.csi.storage.gke.io", "zones/us-central1-a", "regions/us-central1"
LABELS = {"owner": "team", "benchmark": "b1"}
SIZE = {"storage": "1Gi"}


def csi(name, place=ZONE, project="proj"):
    return {"csi": {"driver": DRIVER, "volumeHandle": f"projects/{project}/{place}/disks/{name}"}}


@pytest.fixture
def claim(api, namespace):
    """Makes a claim, and a volume with that source that is bound to it, as a provisioner would."""
    claims, volumes = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims", "/api/v1/persistentvolumes"

    def make(name, source=None, *, labels=None, provisioned=False, policy="Retain"):
        common = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
        spec = common | {"resources": {"requests": SIZE}, "volumeName": f"{namespace}-{name}"}
        made = api("POST", claims, body={"metadata": {"name": name, "labels": {"name": name}}, "spec": spec})
        if source:
            metadata = {"name": spec["volumeName"], "labels": {"of": namespace} | (labels or {})}
            metadata["annotations"] = {"pv.kubernetes.io/provisioned-by": DRIVER} if provisioned else {}
            volume = common | source | {"capacity": SIZE, "persistentVolumeReclaimPolicy": policy}
            volume["claimRef"] = {key: made["metadata"][key] for key in ("namespace", "name", "uid")}
            api("POST", volumes, body={"metadata": metadata, "spec": volume})

    yield make
    api("DELETE", claims)
    for volume in api("GET", volumes, query={"labelSelector": f"of={namespace}"})["items"]:
        path = f"{volumes}/{volume['metadata']['name']}"
        api("PATCH", path, body={"metadata": {"finalizers": None}}, content_type="application/merge-patch+json")
    api("DELETE", volumes, query={"labelSelector": f"of={namespace}"})


@pytest.fixture
def label(cluster, namespace):
    given = {"kubeconfig": cluster["kubeconfig"], "namespace": namespace, "labels": LABELS}
    return lambda **options: call(gke_disk_labels.MODULE, **given | options)


def test_every_kind_of_disk_is_labelled_and_keeps_its_labels(google, claim, label):
    for name, place in (("zonal", ZONE), ("regional", REGION), ("migrated", ZONE), ("old", REGION)):
        google.disks.add(name, place, {"existing": "kept", "owner": "nobody"})
    claim("zonal", csi("zonal"))
    claim("regional", csi("regional", REGION))
    claim("migrated", csi("migrated", project="UNSPECIFIED"))
    zones = {"topology.kubernetes.io/zone": "us-central1-a__us-central1-b"}
    claim("old", {"gcePersistentDisk": {"pdName": "old"}}, labels=zones)
    claim("gone", csi("gone"))
    claim("share", {"nfs": {"server": "localhost", "path": "/"}})
    claim("waiting")

    planned = label(check_mode=True, diff=True, label_selectors=["name=zonal"])
    assert [each["after"] for each in planned["diff"]] == [{"existing": "kept"} | LABELS]
    assert google.writes == []
    google.fail("*.setLabels", errors.RATE_LIMIT)
    google.lose_reply("*.setLabels", skip=1)
    done = label()
    assert [each["changed"] for each in done["disks"]] == [True] * 4, done
    assert all(disk["labels"] == {"existing": "kept"} | LABELS for disk in google.disks.disks.values())
    assert [each["reason"] for each in done["passed_over"]] == ["disk_gone", "no_disk", "unbound"]
    assert not label()["changed"]

    google.disks.next_error = {"code": "INTERNAL_ERROR", "message": "Try again some day"}
    assert "Try again some day" in label(labels={"more": 1})["msg"]


def test_a_label_that_someone_adds_meanwhile_is_kept(google, claim, label):
    disk = google.disks.add("pvc-1")
    claim("data", csi("pvc-1"))
    google.before_request.append(lambda: google.writes and disk["labels"].update(theirs="x"))
    assert label()["changed"]
    assert disk["labels"] == {"theirs": "x"} | LABELS


def test_the_request_is_that_of_gcloud(google, claim, label):
    file = Path(__file__).parents[3] / "shared/gcloud/requests.json"
    if not file.exists():
        pytest.skip("The recording of gcloud's requests is not here.")
    [[theirs]] = [each["requests"] for each in json.loads(file.read_text()) if each["case"] == "disk_add_labels"]
    google.disks.add("pvc-1", labels={"existing": "kept"})
    claim("data", csi("pvc-1"))
    label()
    [ours] = google.writes
    assert (ours.verb, f"{ours.path}?alt=json", ours.status) == (theirs["method"], theirs["path"], 200)
    assert ours.body | {"labelFingerprint": theirs["body"]["labelFingerprint"]} == theirs["body"]  # Each server's own.


def test_teardown_waits_for_the_balancer_and_deletes_only_disposable_disks(google, backing, api, namespace, claim):
    labels = run_labels.of("r1", "ann", "c1")
    gke.cluster(labels=labels)
    for name in ("scratch", "retained", "brought"):
        google.disks.add(name, labels=dict(labels))  # As GKE labels any disk that the cluster mounts.
    claim("scratch", csi("scratch"), provisioned=True, policy="Delete")
    claim("retained", csi("retained"), provisioned=True)
    claim("brought", csi("brought"), policy="Delete")
    services = f"/api/v1/namespaces/{namespace}/services"
    metadata = {"name": "web", "finalizers": ["example.com/load-balancer"]}
    api("POST", services, body={"metadata": metadata, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}})
    release = {"body": {"metadata": {"finalizers": None}}, "content_type": "application/merge-patch+json"}
    controller = threading.Thread(target=api, args=("PATCH", f"{services}/web"), kwargs=release)

    def show(line):
        if "held by example.com/load-balancer" in line and not controller.ident:
            controller.start()

    result = call(gke_teardown.MODULE, location="us-central1", owner="ann", show=show)
    assert result["deleted"] == [f"Service {namespace}/web", "cluster c1", "disk scratch"], result
    assert left(google) == [(ZONE, "retained"), (ZONE, "brought")]
    assert result["warnings"] == ["The disk retained in us-central1-a stays, as its volume asks."]


def test_a_held_balancer_and_an_unlabelled_disk_are_named_and_the_cluster_goes(google, backing, api, namespace, claim):
    gke.cluster(labels=run_labels.of("r1", "ann", "c1"))
    google.disks.add("scratch")
    claim("scratch", csi("scratch"), provisioned=True, policy="Delete")
    google.fail("*.setLabels", errors.PERMISSION)
    services = f"/api/v1/namespaces/{namespace}/services"
    metadata = {"name": "web", "finalizers": ["example.com/load-balancer"]}
    api("POST", services, body={"metadata": metadata, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}})
    result = call(gke_teardown.MODULE, location="us-central1", owner="ann", timeout=12)
    api("PATCH", f"{services}/web", body={"metadata": {"finalizers": None}}, content_type=MERGE)
    assert (result["failed"], result["deleted"], left(google)) == (True, ["cluster c1"], [(ZONE, "scratch")])
    assert [each.partition(":")[0] for each in result["left"]] == [
        f"the load balancers of Service {namespace}/web",
        "disk scratch in us-central1-a, which must be deleted by hand",
    ]
    assert backing.stranded.pop() == "web"


def test_teardown_waits_out_an_operation_that_has_taken_the_api_server_away(google, backing, api, namespace):
    gke.cluster(labels=run_labels.of("r1", "ann", "c1"))
    balancer = {"metadata": {"name": "web"}, "spec": {"type": "LoadBalancer", "ports": [{"port": 80}]}}
    api("POST", f"/api/v1/namespaces/{namespace}/services", body=balancer)
    found = google.container.cluster("c1")
    working = {"endpoint": found["endpoint"]}
    found["endpoint"] = google.address  # It speaks no TLS.
    google.container.seconds["UPGRADE_MASTER"] = 9000
    google.container.start("UPGRADE_MASTER", found, effect=lambda: found.update(working))

    early = call(gke_teardown.MODULE, location="us-central1", owner="ann", timeout=2)
    assert (early["error_kind"], early["warnings"], google.calls("*.clusters.delete")) == ("timeout", [], [])
    assert "UPGRADE_MASTER" in early["left"][0]

    def show(line):
        if "UPGRADE_MASTER" in line and not google.skew:
            google.advance(9000)

    result = call(gke_teardown.MODULE, location="us-central1", owner="ann", show=show, timeout=20)
    assert (result["deleted"], result["warnings"]) == ([f"Service {namespace}/web", "cluster c1"], []), result
