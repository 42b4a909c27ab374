"""gke_teardown against the stand-in. No API server backs these clusters; tests/integration has the load balancers."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._google import run_labels
from ansible_collections.scalebench.kube.plugins.module_utils._google.names import check_labels, check_name
from ansible_collections.scalebench.kube.plugins.modules import artifact_repository, gke_teardown, image_build
from hypothesis import given
from hypothesis import strategies as st

from tests.support import gke
from tests.support.backed_google import left
from tests.support.google import errors
from tests.support.modules import call
from tests.support.playbook import ROOT


def teardown_of(**options):
    return call(gke_teardown.MODULE, **{"location": gke.ZONE} | options)


@pytest.fixture
def leave(google, fast_clock):
    """What a run leaves when it is killed while its cluster comes up."""
    google.cloudbuild.seconds, google.container.seconds["CREATE_CLUSTER"] = 9000, 300

    def leave(run, owner="ann", zone=gke.ZONE):
        before, name = left(google), run_labels.resource_name(run)
        labels = run_labels.of(run, owner, name)
        made = call(artifact_repository.MODULE, name=name, location=zone, labels=labels, image="workload")
        build = {"src": str(ROOT / "roles/hpa_bench/files"), "bucket": run_labels.bucket_name(made["url"])}
        call(image_build.MODULE, image=made["image"], labels=labels, wait=False, **build)
        gke.cluster(name=name, location=zone, labels=labels, wait=False)
        google.disks.add(f"pvc-{run}", f"zones/{zone}", labels | {run_labels.DISK: f"pvc-{run}"})
        made = [each for each in left(google) if each not in before]
        assert len(made) == 6
        return made

    return leave


def test_only_the_owners_runs_of_that_region_go(google, leave):
    gke.cluster(name="production")
    gke.cluster(name="copy", labels=run_labels.of("r1", "ann", "scalebench-r1"))
    google.disks.add("clone", labels=run_labels.of("r1", "ann", "scalebench-r1") | {run_labels.DISK: "pvc-r1"})
    call(artifact_repository.MODULE, name="shop", location=gke.ZONE, labels={run_labels.OWNER: "ann"})
    others = left(google)
    of_another, far = leave("r3", owner="Ann"), leave("r4", zone="europe-west1-b")
    leave("r1"), leave("r2")

    google.requests.clear()
    planned = teardown_of(owner="ann", check_mode=True, diff=True)
    assert (google.writes, len(planned["diff"])) == ([], 10)
    done = teardown_of(owner="ann", warn_of_others=True)
    assert done["deleted"] == planned["deleted"]
    assert set(left(google)) == {*others, *of_another, *far}
    assert all(text in done["warnings"][0] for text in ("scalebench-r3", "scalebench-r4 in europe-west1-b"))
    assert not teardown_of(owner="ann")["changed"]

    assert not teardown_of(run_id="r3", cluster="production")["changed"]
    teardown_of(run_id="r3", owner="bob")
    assert set(left(google)) == {*others, *far}


@pytest.mark.parametrize(
    "method",
    ["*.clusters.delete", "compute.disks.delete", "*.builds.cancel", "*.buckets.delete", "*.repositories.delete"],
)
def test_one_failure_stops_nothing_else_and_a_second_teardown_finishes(google, leave, method):
    made = leave("r1")
    google.fail(method, errors.PERMISSION)
    result = teardown_of(owner="ann")
    assert (result["failed"], result["changed"], result["error_kind"]) == (True, True, "permission")
    assert len(result["left"]) == 1
    assert 0 < len(left(google)) < len(made)
    assert not teardown_of(owner="ann").get("failed")
    assert left(google) == []


def test_lost_replies_and_an_outage_elsewhere_do_not_matter(google, leave):
    leave("r1")
    google.advance(400)
    google.container.missing_zones = ["us-central10-a"]
    for method in ("*.clusters.delete", "*.disks.delete", "*.cancel", "*.objects.delete", "*.buckets.delete"):
        google.lose_reply(method)
    result = teardown_of(run_id="r1")
    assert (result["left"], left(google)) == ([], [])
    assert "goes without being emptied" in result["warnings"][0]
    google.container.missing_zones = ["us-central1-b"]
    assert "cannot list the clusters in us-central1-b" in teardown_of(run_id="r1")["msg"]


def test_apis_that_a_plain_run_never_needed_are_no_error(google):
    google.fail("artifactregistry.*", errors.API_DISABLED)
    google.fail("compute.*", errors.PERMISSION)
    result = teardown_of(owner="ann")
    assert (result["changed"], result["left"]) == (False, [])
    assert [each.partition(".")[0] for each in result["warnings"]] == ["Could not look for disks"]
    assert teardown_of()["error_kind"] == "invalid"


@given(st.lists(st.text(max_size=80) | st.from_regex(r"[aA._-]{1,70}", fullmatch=True), min_size=2, unique=True))
def test_any_run_and_owner_get_labels_and_names_of_their_own(texts):
    values, names = [*map(run_labels.label_value, texts)], [*map(run_labels.resource_name, texts)]
    assert len({*values}) == len({*names}) == len(texts)
    for value, name in zip(values, names, strict=True):
        check_labels("labels", {"key": value})
        check_name("name", name)
        assert run_labels.label_value(value) == value
