from types import SimpleNamespace

from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.tail import Size, follow_tail
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task


class Played:
    """A watch whose every poll takes a second, and shows the next number of pods. None is a watch gap."""

    def __init__(self, counts):
        self.counts, self.at, self.pods, self.gaps = counts, 0, 0, {}

    def poll(self):
        count = self.counts[min(self.at, len(self.counts) - 1)]
        self.at += 1
        self.gaps, self.pods = ({"pod": "Cut."}, self.pods) if count is None else ({}, count)

    def objects(self, source):
        pods = [{"spec": {"nodeName": "n1"}}] * self.pods
        return {"target": [{"spec": {"replicas": self.pods}}], "pod": pods, "node": [{}]}[source]


def followed(counts, spec=None):
    watch = Played(counts)
    task = Task(clock=SimpleNamespace(now=lambda: watch.at))
    return [(line["at"], line["pods"]) for line in follow_tail(watch, Size(1, 1, 1), spec or {}, 20, task)], watch.at


def test_it_ends_when_the_pods_are_back():
    assert followed([3, 3, 2, None, 2, 1]) == ([(1, 3), (3, 2), (6, 1)], 6)


def test_it_ends_at_its_deadline_with_what_was_last_seen():
    assert followed([3]) == ([(1, 3), (20, 3)], 20)


def test_nothing_is_counted_over_a_long_watch_gap():
    assert followed([3, 3, *[None] * 9, 1]) == ([(1, 3), (2, 3)], 8)


def test_it_does_not_wait_for_an_hpa_that_never_scales_down():
    assert followed([3], {"behavior": {"scaleDown": {"selectPolicy": "Disabled"}}})[1] == 1
