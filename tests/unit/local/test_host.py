import os
import sys

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError
from ansible_collections.scalebench.kube.plugins.module_utils._local import distro, host

from tests.cluster.driver import call


@pytest.fixture
def plain_user(monkeypatch, tmp_path):
    """Not root, on Linux, with only `tmp_path` on the PATH."""
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path))


def program(path, status=0):
    path.write_text(f"#!/bin/sh\nexit {status}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("check_mode", [False, True])
def test_without_root_the_module_points_to_become_and_the_existing_provider(plain_user, tmp_path, check_mode):
    result = call(check_mode=check_mode, state_dir=str(tmp_path), cache_dir=str(tmp_path / "cache"))
    assert result["failed"] and "`become`" in result["msg"] and "hpa_bench_provider=existing" in result["msg"]
    assert list(tmp_path.iterdir()) == []


def test_off_linux_it_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "needs Linux" in call(state_dir=str(tmp_path))["msg"]
    with pytest.raises(HostError, match="hpa_bench_provider=existing"):
        host.check_can_start(become_possible=True)


def test_removing_what_is_not_there_needs_no_root(plain_user, tmp_path):
    result = call(state="absent", state_dir=str(tmp_path))
    assert (result["changed"], result.get("failed")) == (False, None)


@pytest.mark.parametrize(
    ("sudo", "become_possible", "allowed"), [(None, False, False), (1, False, False), (0, False, True), (1, True, True)]
)
def test_a_plain_user_needs_a_way_to_become_root(plain_user, tmp_path, sudo, become_possible, allowed):
    if sudo is not None:
        program(tmp_path / "sudo", sudo)
    if allowed:
        host.check_can_start(become_possible)
    else:
        with pytest.raises(HostError, match="needs root"):
            host.check_can_start(become_possible)


def test_without_apt_it_names_exactly_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(distro, "search_path", lambda: str(tmp_path))
    for name in ("containerd", "containerd-shim-runc-v2", "ctr"):
        program(tmp_path / name)
    assert distro.missing(["containerd"]) == []
    with pytest.raises(HostError, match="`dnf install iptables iproute`"):
        distro.missing(["containerd", "iptables", "iproute2"])
