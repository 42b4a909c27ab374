"""What gke_cluster_info says of a cluster's operations and of its nodes' settings."""

import pytest

from tests.support.gke import cluster, info

pytestmark = pytest.mark.usefixtures("fast_clock")


def test_operations_are_listed_on_request(google):
    cluster(name="other")
    cluster()
    google.container.seconds["AUTO_REPAIR_NODES"] = 9000
    google.container.start(
        "AUTO_REPAIR_NODES", google.container.cluster("c1"), google.container.pool("c1", "default-pool")
    )
    assert "operations" not in info()
    listed = [(each["type"], each["node_pool"], bool(each["end_time"])) for each in info(operations=True)["operations"]]
    assert listed == [("CREATE_CLUSTER", None, True), ("AUTO_REPAIR_NODES", "default-pool", False)]
    assert "operations needs the name" in info("invalid", name=None, operations=True)["msg"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, (True, False)), ({"enable_shielded_nodes": False, "enable_gvnic": True}, (False, True))],
)
def test_the_samples_say_whether_nodes_are_shielded_and_use_gvnic(google, options, expected):
    metadata = cluster(**options)["sample_metadata"]
    assert (metadata["container_cluster_gke_shielded_nodes"], metadata["container_cluster_gke_gvnic"]) == expected
