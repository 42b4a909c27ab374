from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.guard import GuardLimits
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.guard import Guard


def second(ok=50, failed=0, sent=None, ms="10"):
    sent = ok + failed if sent is None else sent
    return {"sent": sent, "ok": ok, "failed": {"HTTP 503": failed} if failed else {}, "latency": {ms: ok}}


def stop_of(seconds, **limits):
    guard = Guard(GuardLimits(**{f"guard_{name}": value for name, value in limits.items()}))
    lines = (guard.after({"type": "load", "at": index, "second": index} | each) for index, each in enumerate(seconds))
    return next((line["text"] for line in lines if line), None)


def test_without_limits_it_never_stops():
    assert stop_of([second(0, 50, ms="9000")] * 30) is None


def test_errors_count_over_the_window_and_the_limit_itself_is_allowed():
    assert stop_of([second(95, 5)] * 30, error_rate=0.05) is None
    assert stop_of(([second()] * 10 + [second(30, 20)]) * 3, error_rate=0.05) is None
    assert stop_of([second()] * 60 + [second(30, 20)] * 5, error_rate=0.05) == (
        "The guard stopped the load at 62 s: in the last 10 s 40 of 500 requests failed (mostly: HTTP 503), "
        "and guard_error_rate is 5%."
    )


def test_a_trickle_is_judged_once_the_window_is_full():
    assert stop_of([second(0, 1)] + [second(2)] * 30, error_rate=0.1) is None
    assert "at 10 s" in stop_of([second(0, 1)] * 30, error_rate=0.1)


def test_latency_is_judged_at_its_percentile():
    seconds = [second()] * 20 + [second(ms="900")] * 20
    assert "at 21 s: in the last 10 s 50 of 500 requests took longer than 500 ms" in stop_of(seconds, latency_ms=500)
    assert "at 26 s" in stop_of(seconds, latency_ms=500, percentile=50)
    assert stop_of(seconds, latency_ms=900) is None


def test_a_service_that_hangs_stops_the_load_before_any_request_times_out():
    assert "at 23 s" in stop_of([second()] * 20 + [second(0, sent=50)] * 20, latency_ms=2000)


def test_requests_in_flight_within_the_limit_are_not_overdue():
    assert stop_of([second(0, sent=50)] * 2 + [second(ms="1900")] * 20, latency_ms=2000) is None
