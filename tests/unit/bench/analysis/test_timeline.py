import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.observer import Observer
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.stream import Event

from tests.support.analysis import by_second, summary
from tests.support.records import T, gap


def test_a_gap_names_what_began_it_and_what_made_it_last():
    causes = [("Dropped.", False), ("Refused.", False), ("Expired.", True), ("Expired.", True)]
    events = [Event("pod", "lost", T + 40, error=KubeError(text), fatal=fatal) for text, fatal in causes]
    events += [Event("pod", "synced", T + 70), Event("pod", "lost", T + 90, error=KubeError("Silent."))]
    found = summary(*Observer().lines(events))
    assert [each["reason"] for each in found["gaps"]] == ["Dropped. Then: Expired.", "Silent."]
    assert found["coverage"] == pytest.approx(0.6)
    assert found["invalid_reasons"][0].endswith("Expired.")


def test_gaps_are_marked_and_not_filled():
    gaps = gap("target", 20.5, 25.5)
    assert sorted(set(range(101)) - by_second("k8s/num_replicas_any", *gaps).keys()) == [21, 22, 23, 24, 25, 26]
    assert len(by_second("k8s/num_nodes_any", *gaps)) == 101
    found = summary(*gaps)
    assert found["valid"]
    assert found["gaps"] == [{"source": "target", "from_s": 20.5, "to_s": 25.5, "reason": "Cut.", "resumed": False}]


@pytest.mark.parametrize(
    ("gaps", "coverage"),
    [
        ([*gap("pod", 10, 19), *gap("node", 12, 20)], 0.9),
        ([*gap("pod", 10, 16), *gap("node", 50, 55)], 0.89),
        (gap("hpa", -3, 2), 0.98),
        (gap("hpa", 80, 200)[:1], 0.8),
    ],
)
def test_coverage_is_the_time_in_which_all_watches_were_connected(gaps, coverage):
    found = summary(*gaps)
    assert (found["coverage"], found["valid"]) == (coverage, coverage >= 0.9)
