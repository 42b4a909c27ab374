from math import inf
from types import SimpleNamespace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.answer import judge


def judged(failure, workload, *, cluster_ip=False, load_from="controller"):
    cause, status = ("status", failure) if isinstance(failure, int) else (failure, None)
    job = SimpleNamespace(
        is_deployed=workload == "deployed",
        request=SimpleNamespace(url="http://shop.example" if workload == "ingress" else None),
        origin=SimpleNamespace(kind=load_from),
    )
    return judge({"cause": cause, "status": status, "text": ""}, job, cluster_ip=cluster_ip)


@pytest.mark.parametrize(
    ("failures", "timeouts"),
    [
        ((400, 405, 406, 411, 413, 415, 422, 501, 505), [0, 0, 0]),
        ((301, 308, 401, 403, 404, "certificate"), [0, 60, inf]),
        ((429, 500, 502, 503, "refused", "unreachable", "broken"), [5, inf, inf]),
    ],
)
def test_a_probe_is_repeated_only_while_it_may_yet_succeed(failures, timeouts):
    for failure in failures:
        assert [judged(failure, each).timeout for each in ("deployed", "new", "ingress")] == timeouts, failure


def test_a_cluster_ip_out_of_reach_gets_advice_at_once():
    missing = judged("unreachable", "deployed", cluster_ip=True)
    assert missing.timeout == 0
    assert "hpa_bench_load_from=pods" in missing.advice
    assert "hpa_bench_url" in missing.advice
    assert judged("unreachable", "new", cluster_ip=True).timeout == 15
    assert "load_from" not in judged("unreachable", "deployed", cluster_ip=True, load_from="pods").advice
