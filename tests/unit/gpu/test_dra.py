from ansible_collections.scalebench.kube.plugins.module_utils._gpu.dra import devices_by_node, with_devices
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.nodes import missing

from tests.support.gpu.objects import GPU, device, node, resource_slice


def test_a_tainted_device_is_not_healthy_also_in_the_first_beta_of_the_api():
    tainted = device("gpu-1") | {"taints": [{"key": "xid", "effect": "NoSchedule"}]}
    nested = [{"name": each["name"], "basic": each} for each in (device("gpu-0"), tainted, device("mig-0", "mig"))]
    found = with_devices(node("a"), GPU, devices_by_node([resource_slice("a", *nested)])["a"])
    assert missing(found, GPU, 2) == [f"only 1 of its 2 {GPU} are healthy, and 2 must be"]
