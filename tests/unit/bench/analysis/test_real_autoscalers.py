"""Records of runs on the local cluster under KEDA 2.19.0, and under the cluster autoscaler 1.34.

The expected times are from the clocks of the gateway and of the node provider, which the runs did not see.
"""

from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.autoscaler import Autoscaler
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record

from tests.support.analysis import texts


def timeline(name):
    return Timeline(Record.read(Path(__file__).with_name("records") / name))


def test_cold_starts_take_as_long_as_the_gateway_held_the_first_request():
    found = summarise(timeline("keda-gateway"))
    assert [each["cold_start_s"] for each in found["cold_starts"]] == pytest.approx([13.1, 12, 11.9, 11.7], abs=0.05)
    assert (found["valid"], found["interferences"]) == (True, [])


def test_an_hpa_at_zero_is_no_longer_held_at_its_maximum():
    """It was at 3 from 5.9 s until it noticed the zero at 32.1 s. Its condition still says so at the end, at 54 s."""
    assert texts(summarise(timeline("keda-queue")))["at_max_replicas"] == "The HPA was held at maxReplicas for 26 s."


def test_an_average_over_no_pods_is_no_reading():
    ratios = [reading.ratio for reading in Autoscaler(timeline("keda-queue")).readings]
    assert (min(ratios), max(ratios)) == (0, pytest.approx(2.3334))


def test_a_nodes_phases_under_the_cluster_autoscaler():
    """The provider was asked for two nodes at 10.56 s, had both registered by 31.66 s, and removed them at 106.58 s."""
    found = summarise(timeline("cluster-autoscaler"))
    assert [node["request_source"] for node in found["new_nodes"]] == ["event", "event"]
    for node in found["new_nodes"]:
        asked = node["unschedulable_at_s"] + node["node_asking_s"]
        assert asked == pytest.approx(10.56, abs=0.05)
        assert asked + node["node_provisioning_s"] == pytest.approx(31.66, abs=0.3)
    scaled_down_at = 81.6
    assert found["node_scaling"]["surplus_nodes_gone_s"] == pytest.approx(106.58 - scaled_down_at, abs=0.1)
