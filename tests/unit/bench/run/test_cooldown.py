import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import SHIPPED, Stage
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.cooldown import cooldown_warning

HIGH = Stage(60, rate=100)


@pytest.mark.parametrize("profile", SHIPPED)
def test_each_shipped_profile_ends_too_early_for_a_default_hpa(profile):
    stages = [Stage(**each) for each in SHIPPED[profile]]
    assert f"ends {stages[-1].duration} s after its last fall" in cooldown_warning(stages, {})
    assert cooldown_warning(stages, {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 60}}}) is None
    assert cooldown_warning(stages, {"behavior": {"scaleDown": {"selectPolicy": "Disabled"}}}) is None


def test_the_low_end_may_be_several_stages_or_part_of_a_curve():
    assert cooldown_warning([HIGH, Stage(200, rate=2), Stage(200, rate=2, evict=1)], {}) is None
    of_a_replay = cooldown_warning([Stage(900, rate=50, curve=[[0, 60], [800, 2], [850, 2.1]])], {})
    assert "ends 100 s after" in of_a_replay
    assert "replay more of the low traffic" in of_a_replay
    assert "ends 0 s after" in cooldown_warning([HIGH, Stage(600, rate=100, to=1)], {})


def test_the_noise_of_a_replays_quiet_end_is_no_fall():
    assert cooldown_warning([Stage(900, rate=50, curve=[[0, 60], [400, 2], [880, 3], [890, 2]])], {}) is None


def test_a_load_that_never_falls_asks_for_no_scale_down():
    assert cooldown_warning([Stage(10, rate=2), HIGH], {}) is None
    assert cooldown_warning([], {}) is None


def test_the_way_to_zero_takes_kedas_cooldown_and_not_the_hpas_window():
    keda = {"scales_to_zero": True, "polling_interval_s": 30, "cooldown_period_s": 60}
    assert cooldown_warning([HIGH, Stage(120, rate=0)], {}, keda) is None
    assert "end with 720 s of rate 0" in cooldown_warning(
        [HIGH, Stage(400, rate=0)], {}, keda | {"cooldown_period_s": 630}
    )
    assert "window is 300 s" in cooldown_warning([HIGH, Stage(120, rate=1)], {}, keda)
