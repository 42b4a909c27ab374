"""The requests and limits that a namespace's rules give a container."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.admission import NamespaceLimits


@pytest.mark.parametrize(
    ("default", "quota_keys", "limit"),
    [("100m", [], "1000m"), ("4", [], "4000m"), ("4", ["requests.cpu"], "4000m"), ("4", ["limits.cpu"], "1000m")],
)
def test_a_higher_default_limit_stays_unless_it_uses_quota(default, quota_keys, limit):
    container = {}
    limits = NamespaceLimits(frozenset(quota_keys), [{"type": "Container", "default": {"cpu": default}}])
    limits.fit(container, {"cpu": ("1", "1")})
    assert container["resources"] == {"requests": {"cpu": "1000m"}, "limits": {"cpu": limit}}
