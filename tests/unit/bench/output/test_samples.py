from tests.support.analysis import SCALING, by_second
from tests.support.records import node


def test_replicas_and_nodes_have_perfkits_meanings():
    assert [by_second(f"k8s/num_replicas_{state}", *SCALING)[32] for state in ("any", "ready", "unready")] == [2, 1, 1]
    assert [by_second(name, *SCALING)[30] for name in ("scalebench/desired_replicas", "k8s/num_replicas_any")] == [2, 1]
    nodes = [node(5, "n2", "False"), node(5, "n3", "Unknown"), node(8, "n3") | {"gone": True}]
    states = [by_second(f"k8s/num_nodes_{state}", *nodes) for state in ("any", "ready", "unready", "unknown")]
    assert [[each[second] for each in states] for second in (6, 9)] == [[3, 1, 1, 1], [2, 1, 1, 0]]


def test_percentiles_of_a_second_show_recovery():
    p95 = by_second("scalebench/latency_p95", special={3: {"latency": {"900": 10}}, 5: {"latency": {}}})
    assert (p95[4], p95[5], 6 in p95) == (900, 5, False)
