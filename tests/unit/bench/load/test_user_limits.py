import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.user_limits import check_users
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import plan


def stages(*users, spawn_rate=100_000):
    return [{"duration": 60, "users": each, "spawn_rate": spawn_rate} for each in users]


@pytest.mark.parametrize(
    ("load", "processes", "built_in", "message"),
    [
        (stages(1, 100_000, spawn_rate=100), 2, True, "Stage 2 has 100,000 users.* at least 10 processes"),
        (stages(100_000), 9, False, "Stage 1 starts 100,000 users at once"),
        ([*stages(9000), {"duration": 1, "rate": 1}, *stages(18_000)], 1, False, "Stage 3 starts 18,000"),
    ],
)
def test_more_users_than_a_process_can_have_are_refused(load, processes, built_in, message):
    with pytest.raises(InputError, match=message):
        check_users(load, processes, built_in=built_in)


def test_more_processes_or_a_slower_start_allow_them():
    check_users(stages(100_000), 10, built_in=True)
    check_users(stages(100_000, spawn_rate=100), 1, built_in=False)
    check_users(stages(9000, 18_000, 0), 1, built_in=False)


def test_the_role_refuses_them_before_anything_starts():
    with pytest.raises(InputError, match=r"100,000 users.*hpa_bench_load_workers"):
        plan(stages=stages(100_000))
    plan(stages=stages(100_000), load_workers=10)
