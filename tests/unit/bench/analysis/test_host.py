import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.run.host import CpuTimes, shares

from tests.support.analysis import SLOW, summary, texts
from tests.support.records import line

BREACH = dict.fromkeys(range(20, 40), SLOW)
STARVED = {"local_cluster": True, "other": 0.6, "spare": 0, "pressure": 0.7}


def host(seconds, **fields):
    return [line("host", second + 1, seconds=1, **STARVED | fields) for second in seconds]


@pytest.mark.parametrize(
    ("lines", "named", "valid"),
    [
        (host(range(15, 45)), True, False),
        (host(range(15, 45), pressure=None), True, False),
        (host(range(60, 90)), True, True),
        (host(range(15, 45), local_cluster=False), True, True),
        (host(range(30, 32)), False, True),
        (host(range(100), other=0.05), False, True),
        (host(range(100), spare=0.4), False, True),
        (host(range(100), pressure=0.02), False, True),
    ],
    ids=[
        "while the objective was missed",
        "on a kernel without pressure figures",
        "while it was met",
        "with the pods elsewhere",
        "a blip",
        "the pods use up the machine",
        "the pods are held by their limits",
        "nothing of the benchmark waits",
    ],
)
def test_other_work_is_named_and_makes_a_run_invalid_where_it_distorts(lines, named, valid):
    found = summary(*lines, special=BREACH)
    assert ("host_starved" in texts(found), found["valid"]) == (named, valid)


def test_the_words_say_how_much_and_what_to_do():
    found = summary(*host(range(15, 35)), special=BREACH)
    assert texts(found)["host_starved"].startswith("For 20 s other work took 60% of this machine's CPU")
    assert "in 15 of the 20 s in which the workload was outside the objective. Stop" in found["invalid_reasons"][0]


@pytest.mark.parametrize(
    ("used", "other", "spare"),
    [
        (CpuTimes(user=1.6, niced=0, system=0.4, stolen=0, idle=0, own=2), 0, 0),
        (CpuTimes(user=1.6, niced=0, system=0.4, stolen=0, idle=0, own=0.5), 0.75, 0),
        (CpuTimes(user=0.4, niced=1.2, system=0.4, stolen=0, idle=0, own=0.5), 0, 0.75),
        (CpuTimes(user=1, niced=0, system=0, stolen=1, idle=0, own=1), 0.5, 0),
    ],
    ids=["our own", "another's", "niced", "the hypervisor's"],
)
def test_only_work_that_competes_is_other_work(used, other, spare):
    assert shares(used) == (other, spare)
