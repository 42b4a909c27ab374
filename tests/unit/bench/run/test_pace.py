from types import SimpleNamespace

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.pace import MetricsPace
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.steady_state import Missing
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.usage import Usage
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

NO_METRICS = Missing("metrics", "the HPA has no metrics", timeout=180)
WEB = {"name": "web", "usage": {"cpu": "250m"}}


def metrics(window="15s", **fields):
    return {
        "metadata": {"name": "a"},
        "timestamp": "2026-01-01T00:00:00Z",
        "window": window,
        "containers": [WEB],
    } | fields


def usage(*items):
    client = SimpleNamespace(task=Task(), once=lambda *_, **__: {"items": list(items)})
    return Usage(client, "shop", "app=web", load_seconds=60)


def pace(*items):
    return MetricsPace(usage(*items), Task().clock)


def test_a_pod_without_a_whole_reading_has_none():
    odd = [
        metrics("0s", timestamp=None, containers=[]),
        metrics(containers=None),
        metrics(containers=[WEB, {"name": "proxy", "usage": {"memory": "1Mi"}}]),
    ]
    (line,) = usage(*odd, metrics("1m0.5s")).read()
    assert [(pod["window_s"], pod["cpu"]) for pod in line["pods"]] == [(60.5, {"web": 0.25})]


def test_a_long_window_is_waited_for_and_named():
    missing = pace(metrics("5m0s")).allow_for(NO_METRICS)
    assert missing.timeout == 480
    assert "the metrics API averages over 300 s" in missing.text
    assert pace(metrics()).allow_for(NO_METRICS) == pace().allow_for(NO_METRICS) == NO_METRICS


@pytest.mark.parametrize(
    ("window", "period", "delay"), [("57s", 15, 40), ("17s", 15, 10), ("5m", 15, 80), ("57s", None, 10)]
)
def test_a_random_start_is_spread_over_the_resolution(window, period, delay):
    assert pace(metrics(window)).stretched(10, period) == delay
