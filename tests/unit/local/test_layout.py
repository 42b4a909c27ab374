"""What is worked out from the host's routes, mounts and cgroups."""

from ipaddress import IPv4Network
from itertools import combinations
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError
from ansible_collections.scalebench.kube.plugins.module_utils._local.addresses import Addresses, free_block
from ansible_collections.scalebench.kube.plugins.module_utils._local.cgroups import ROOT, hierarchies
from ansible_collections.scalebench.kube.plugins.module_utils._local.image_store import snapshotter_for
from ansible_collections.scalebench.kube.plugins.module_utils._local.settings import MOST_NODES


@pytest.mark.parametrize(
    ("routes", "block"),
    [
        (["default", "0.0.0.0/1", "128.0.0.0/1"], "10.213.0.0/16"),
        (["10.213.7.9", "10.214.0.0/16"], "10.215.0.0/16"),
        (["10.0.0.0/8"], "172.30.0.0/16"),
        (["10.0.0.0/8", "172.16.0.0/12"], "198.19.0.0/16"),
    ],
)
def test_the_block_avoids_the_hosts_routes(routes, block):
    assert str(free_block(routes)) == block


def test_no_free_block_is_an_error():
    with pytest.raises(HostError, match="no /16 free"):
        free_block(["10.0.0.0/8", "172.16.0.0/12", "198.18.0.0/15"])


def test_the_parts_of_a_block_do_not_overlap():
    plan, numbers = Addresses(IPv4Network("10.213.0.0/16")), range(1, MOST_NODES + 1)
    parts = [IPv4Network(address) for address in (plan.hub, plan.host, *map(plan.node, numbers))]
    parts += [plan.balancers, plan.uplink, plan.services, *map(plan.pods, numbers)]
    assert all(part.subnet_of(plan.block) for part in parts)
    assert not any(one.overlaps(other) for one, other in combinations(parts, 2))


def test_cgroup_v2_is_one_hierarchy():
    mounts = "cgroup2 /sys/fs/cgroup cgroup2 rw,nsdelegate 0 0\nnone /run/cilium/cgroupv2 cgroup2 rw 0 0"
    assert hierarchies(mounts, "0::/user.slice") == {ROOT: ""}


def test_hybrid_cgroups_keep_controllers_that_are_mounted_together():
    mounts = """\
tmpfs /sys/fs/cgroup tmpfs ro 0 0
cgroup2 /sys/fs/cgroup/unified cgroup2 rw 0 0
cgroup /sys/fs/cgroup/systemd cgroup rw,xattr,name=systemd 0 0
cgroup /sys/fs/cgroup/cpu,cpuacct cgroup rw,cpu,cpuacct 0 0
cgroup /sys/fs/cgroup/cpuset cgroup rw,cpuset 0 0"""
    assert hierarchies(mounts, "3:cpuset:/\n2:cpu,cpuacct:/\n1:name=systemd:/\n0::/") == {
        ROOT / "unified": "",
        ROOT / "systemd": "name=systemd",
        ROOT / "cpu,cpuacct": "cpu,cpuacct",
        ROOT / "cpuset": "cpuset",
    }


def test_layers_are_copied_only_where_the_state_is_on_an_overlay():
    mounts = "overlay / overlay rw 0 0\n/dev/sda1 /data ext4 rw 0 0"
    assert snapshotter_for(Path("/var/lib/cluster"), mounts) == "native"
    assert snapshotter_for(Path("/data/cluster"), mounts) == "overlayfs"
