from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.plans import Play, plan


@pytest.fixture(autouse=True)
def traffic_files(files):
    Path("my day.csv").write_text("Time,req/s\n2026-03-14 18:00,1.5\n2026-03-14 18:01,4.5\n")
    Path("excel.csv").write_text("Zeit;Anzahl\n15.03.2026 09:00;90\n15.03.2026 09:01;270\n")
    Path("reversed.csv").write_text("Time,req/s\n2026-03-14 18:00,4.5\n2026-03-14 18:01,1.5\n")


def identities(**settings):
    return [identity.of_deployed(each)["settings"] for each in make_plan(Play(**settings)).variants]


@pytest.mark.parametrize(
    "typed",
    ["my day.csv", {"file": "my day.csv"}, "file='my day.csv' speed=1", "file: my day.csv\n", '{"file": "my day.csv"}'],
)
def test_the_plan_has_one_stage_and_says_how_the_file_was_read(typed):
    found = plan(traffic=typed)
    assert (found["profile"], found["traffic"]["file"]) == (None, str(Path("my day.csv").absolute()))
    assert [(stage["duration"], stage["rate"], "curve" in stage) for stage in found["stages"]] == [(120, 3, False)]
    assert "sends 360 requests" in found["traffic_read_as"]


def test_the_identity_is_what_is_played_however_it_was_saved():
    first = identities(traffic="my day.csv")
    assert identities(traffic={"file": "excel.csv", "unit": "count"}) == first
    assert identities(traffic="reversed.csv") != first
    assert identities(traffic={"file": "my day.csv", "arrivals": "poisson"}) != first


def test_a_sweep_of_traffic_is_named_by_its_keys():
    swept = [{"file": str(Path("my day.csv").absolute()), "speed": speed} for speed in (2, 4)]
    found = [(each["traffic"], each["stages"][0]["duration"]) for each in identities(sweep={"traffic": swept})]
    assert found == [({"file": "my day.csv", "speed": 2}, 60), ({"file": "my day.csv", "speed": 4}, 30)]


def test_a_teardown_does_not_need_the_file():
    assert make_plan(Play(traffic="gone.csv"), teardown=True).settings.load.stages is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"traffic": "gone.csv"}, "hpa_bench_traffic names gone.csv, which is not a file"),
        ({"traffic": {"speed": 2}}, "hpa_bench_traffic has no file"),
        ({"traffic": "excel.csv"}, "Set hpa_bench_traffic.unit to"),
        ({"traffic": "my day.csv", "profile": "spike"}, "hpa_bench_profile and hpa_bench_traffic both give the load"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(InputError, match=message):
        plan(**given)
