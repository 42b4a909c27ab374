from tests.support.awx import Pod
from tests.support.large_series import check_large_series


def test_a_play_that_imports_the_role_takes_empty_answers_and_keeps_its_events_small(tmp_path):
    check_large_series(Pod(tmp_path), 3, limit=250_000)  # tests/install has 200 runs, under AWX's own limit.
