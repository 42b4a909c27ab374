"""The clocks script under a real shell, with stand-ins for chroot and nvidia-smi."""

import subprocess

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.clocks import ESSENTIAL_SWITCH, SCRIPT


def program(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def run(folder, prefix, answers="", late=False):
    smi = folder / f"host{prefix}/bin/nvidia-smi"
    smi.parent.mkdir(parents=True)
    program(folder / "smi" if late else smi, f'echo "$1" >> {folder}/calls; case $1 in {answers} esac')
    program(folder / "bin/chroot", 'path=$1$2; shift 2; exec "$path" "$@"')
    program(folder / "bin/sleep", f"/bin/mv {folder}/smi {smi}")
    (folder / "refusals").touch()
    command = ["/bin/sh", "-c", SCRIPT, "clocks", folder / "host", folder / "refusals"]
    done = subprocess.run(command, env={"PATH": folder / "bin"}, capture_output=True, text=True, timeout=30)
    return done, (folder / "calls").read_text().split(), (folder / "refusals").read_text().split()


@pytest.mark.parametrize("prefix", ["/home/kubernetes/bin/nvidia", "/usr", "/run/nvidia/driver/usr"])
def test_it_waits_for_the_nodes_own_program_and_sets_all_three(tmp_path, prefix):
    done, calls, refusals = run(tmp_path, prefix, late=True)
    assert (done.returncode, refusals) == (0, [])
    assert "Waiting for a working nvidia-smi" in done.stdout
    switches = [f"{ESSENTIAL_SWITCH}=UNRESTRICTED", "--auto-boost-permission=UNRESTRICTED"]
    assert calls[1:] == ["--persistence-mode=1", *switches]


@pytest.mark.parametrize("answer", ["exit 2", "echo This option is deprecated", "echo It is not supported for GPU 0"])
def test_a_switch_that_the_driver_refuses_is_reported_and_stops_nothing(tmp_path, answer):
    done, calls, refusals = run(tmp_path, "/usr", f"--applications*) {answer} ;;")
    assert (done.returncode, refusals, len(calls)) == (0, [ESSENTIAL_SWITCH], 4)


def test_it_fails_without_persistence_mode(tmp_path):
    done, _, _ = run(tmp_path, "/usr", "--persistence*) echo Insufficient Permissions; exit 4 ;;")
    assert done.returncode == 1
    assert "Insufficient Permissions" in done.stdout
