"""Ctrl-C, SIGTERM and SIGKILL in each phase."""

import signal
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local import network
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site

from tests.cluster.driver import succeed
from tests.faults.bench import Bench, bare, exists, seconds_of_load, side_by_side, summary_of
from tests.support.disruption import eventually

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)
SAMPLES = {"perfkitbenchmarker_results.json", "samples.csv"}
RESULTS = {"record.ndjson", "summary.json", "summary.md", "report.html", *SAMPLES}


@pytest.mark.parametrize("phase", ["deploy", "steady state", "load", "cleanup", "report"])
def test_on_an_existing_cluster(plane, client, tmp_path, phase):
    def interrupt(how):
        with bare(plane, client, tmp_path, full_samples=True) as bench:
            if phase in ("deploy", "steady state"):
                bench.server.held.set()
            if phase == "load":
                bench.settings["stages"] = [{"duration": 600, "rate": 5, "drain": True}]
            moments = {
                "deploy": lambda: exists(client, bench.name),
                "steady state": "Waiting for the steady state",
                "load": lambda: "Draining" in bench.output and seconds_of_load(bench.run_dir) >= 2,
                "cleanup": "Waiting for the objects to be deleted",
                "report": (bench.run_dir / "summary.json").exists,
            }
            with bench.playing():
                bench.until(moments[phase])
                bench.process.send_signal(how)
            assert "PLAY RECAP" not in bench.output
            eventually(lambda: not bench.processes(), 30)
            if phase != "deploy":
                summary = summary_of(bench.run_dir)
                assert bool(summary["faults"]) == (phase in ("steady state", "load")), summary["faults"]
                assert (summary["requests"]["ok"] > 0) == (phase != "steady state")
                cut_off = set(bench.run_dir.glob(".draft-*")) if phase == "report" else set()
                assert {path.name for path in set(bench.run_dir.iterdir()) - cut_off} == RESULTS
            bench.teardown()
            bench.assert_nothing_is_left(client)

    side_by_side(interrupt, SIGNALS)


@pytest.fixture
def site():
    yield Site("faults-signal", Path("/var/lib"))
    succeed(name="faults-signal", state="absent")


def assert_teardown_removes(site, bench):
    bench.teardown()
    eventually(lambda: not bench.processes(), 30)
    assert not site.exists()
    assert not network.has_link(site.link)


@pytest.mark.parametrize("how", SIGNALS, ids=lambda each: each.name)
def test_while_the_local_cluster_starts(site, tmp_path, how):
    bench = Bench(tmp_path, cluster_name=site.name)
    with bench.playing():
        bench.until((site.private / "node-1/images.json").exists)
        bench.process.send_signal(how)
    assert site.record() is None
    assert_teardown_removes(site, bench)


@pytest.mark.parametrize("how", SIGNALS, ids=lambda each: each.name)
def test_while_the_local_cluster_is_removed(site, tmp_path, how):
    succeed(name=site.name)
    bench = Bench(tmp_path, cluster_name=site.name)
    with bench.playing(playbook="teardown.yml"):
        bench.until(lambda: not (site.private / "record.json").exists())
        bench.process.send_signal(how)
    assert "PLAY RECAP" not in bench.output
    assert_teardown_removes(site, bench)
