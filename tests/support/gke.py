"""The GKE modules, called for the cluster c1 of the stand-in."""

from ansible_collections.scalebench.kube.plugins.modules import gke_cluster, gke_cluster_info, gke_node_pool

from tests.support.modules import call

ZONE, REGION = "us-central1-a", "us-central1"


def _checked(result, fails):
    assert result.get("error_kind") == fails, result
    return result


def cluster(fails=None, **options):
    """`fails` is the error_kind expected."""
    return _checked(call(gke_cluster.MODULE, **{"name": "c1", "location": ZONE, **options}), fails)


def pool(fails=None, **options):
    return _checked(call(gke_node_pool.MODULE, **{"name": "p1", "cluster": "c1", "location": ZONE, **options}), fails)


def info(fails=None, **options):
    return _checked(call(gke_cluster_info.MODULE, **{"name": "c1", "location": ZONE, **options}), fails)


def written(google):
    """The methods that changed something, or tried to, since the last call."""
    methods = [each.method_id.removeprefix("container.projects.locations.clusters.") for each in google.writes]
    google.requests.clear()
    return methods
