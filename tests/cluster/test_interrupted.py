"""Starts that are killed, that fail, or that meet each other."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._local import control_plane, network
from ansible_collections.scalebench.kube.plugins.module_utils._local.server import Server
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site

from tests.cluster import snapshot
from tests.cluster.driver import call, eventually, succeed
from tests.support.images import write_tar
from tests.support.playbook import ROOT

NAME, OTHER = "test-interrupted", "test-other"
SITE = Site(NAME, Path("/var/lib"))
MOMENTS = {
    "cgroups": SITE.cgroup.directories,
    "link": lambda: network.has_link(SITE.link),
    "import": (SITE.private / "node-1/images.json").exists,
    "kubelet": (SITE.cgroup / "node-1/kubepods").directories,
}


@pytest.fixture(autouse=True)
def before():
    def remove():
        for name in (NAME, OTHER):
            succeed(name=name, state="absent")

    remove()
    yield snapshot.take()
    remove()


@contextmanager
def starting(**options):
    """A start in another process, which gets SIGKILL at the end of the block."""
    command = [sys.executable, "-m", "tests.cluster.driver", json.dumps(options)]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | {"PYTHONPATH": "collections"}) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("moment", MOMENTS)
def test_absent_cleans_up_after_a_killed_start(before, moment):
    with starting(name=NAME):
        eventually(moment, MOMENTS[moment], seconds=600)
    assert SITE.record() is None
    assert snapshot.changes_since(before)
    assert succeed(name=NAME, state="absent")["changed"]
    assert snapshot.changes_since(before) == {}


def test_present_replaces_a_killed_start_and_shares_the_host_with_other_calls(before):
    with starting(name=NAME):
        eventually("the link", MOMENTS["link"], seconds=600)
    half_started = SITE.machine("hub").pid
    with starting(name=NAME) as first:
        eventually("its replacement", lambda: SITE.machine("hub").find_init() not in (None, half_started))
        with starting(name=OTHER) as other:
            second = succeed(name=NAME)
            assert (first.wait(120), other.wait(120)) == (0, 0)
    assert (second["changed"], second["created"]) == (False, False)
    assert succeed(name=OTHER)["server"] != second["server"]
    succeed(name=OTHER, state="absent")
    assert not succeed(name=NAME)["changed"]
    succeed(name=NAME, state="absent")
    assert snapshot.changes_since(before) == {}


def test_a_server_that_fails_is_quoted_and_nothing_is_left(before, monkeypatch):
    def with_a_wrong_flag(self):
        return Server("etcd", [str(self.bin / "kube-scheduler"), "--no-such-flag"])

    monkeypatch.setattr(control_plane.ControlPlane, "etcd", with_a_wrong_flag)
    result = call(name=NAME)
    assert "etcd on hub ended" in result["msg"] and "unknown flag: --no-such-flag" in result["msg"]
    assert snapshot.changes_since(before) == {}


def test_check_mode_and_bad_input_change_nothing(before, tmp_path):
    cache = tmp_path / "cache"
    result = succeed(name=NAME, cache_dir=str(cache), check_mode=True)
    assert (result["changed"], result["created"], result["diff"]["before"]) == (True, True, {"state": "absent"})
    not_an_image = write_tar(tmp_path / "notes.tar", {"notes.txt": b"hello"})
    assert "has no manifest.json" in call(name=NAME, cache_dir=str(cache), images=[str(not_an_image)])["msg"]
    assert not cache.exists()
    assert snapshot.changes_since(before) == {}


@pytest.mark.parametrize("state", ["present", "absent"])
def test_a_directory_that_is_not_ours_is_left_alone(tmp_path, state):
    precious = tmp_path / f"scalebench-{NAME}" / "thesis.tex"
    precious.parent.mkdir()
    precious.touch()
    assert "was not made by local_cluster" in call(name=NAME, state=state, state_dir=str(tmp_path))["msg"]
    assert list(precious.parent.iterdir()) == [precious]
