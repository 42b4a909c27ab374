"""The tutorial's commands, in check mode. tests/live runs its gate, and tests/integration its deployed service."""

import json
import os
import re
import shlex
import subprocess

import pytest
import yaml

from tests.support.playbook import ROOT, run
from tests.support.series import cycle, keep

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
GATE = "examples/ci/gate.sh"
COMMANDS = re.findall(rf"^(?:ansible-playbook hpa_bench\.yml|{GATE}) (.*)", TUTORIAL, re.MULTILINE)
SETTINGS = {name: ROOT / "examples" / name for command in COMMANDS for name in re.findall(r"@examples/(\S+)", command)}


def test_it_uses_every_example_and_quotes_them_as_they_are():
    assert {*SETTINGS, "tune.yml"} == {
        path.name for path in ROOT.glob("examples/*.yml") if "hpa_bench_" in path.read_text()
    }
    examples = [yaml.safe_load(path.read_text()) for path in SETTINGS.values()]
    quoted = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL)]
    assert quoted
    assert [each for each in quoted if each not in examples] == []


@pytest.mark.parametrize("command", [each for each in COMMANDS if "--check" not in each])
def test_a_command_passes_the_checks(command, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    if "gate.yml" in command:
        keep(tmp_path / "results/main", cycle())
    arguments = [*shlex.split(command), "--check", "-e", "hpa_bench_provider=existing"]
    code, output = run(ROOT / "hpa_bench.yml", *arguments, cwd=tmp_path)
    assert code == 0, output
    assert "of load: about" in output
    assert output.count("skipping: ") <= 2, output


@pytest.mark.parametrize(
    ("verdicts", "status"),
    [("passed", 0), ("regressed", 1), ("invalid passed", 0), ("invalid invalid", 2), ("error", 3), ("none", 3)],
)
def test_the_gates_exit_status(tmp_path, verdicts, status):
    """In place of the playbook, a script gives those verdicts one after another. The last benchmark had passed."""
    (tmp_path / "results").mkdir()
    (tmp_path / "results/verdict.json").write_text('{"verdict": "passed"}')
    (tmp_path / "coming").write_text("".join(f"{each}\n" for each in verdicts.split()))
    script = tmp_path / "ansible-playbook"
    script.write_text(
        "#!/bin/sh\nnext=$(head -n 1 coming); sed -i 1d coming\n"
        """[ $next = none ] || printf '{"verdict": "%s"}' $next > results/verdict.json\n"""
    )
    script.chmod(0o755)
    done = subprocess.run([ROOT / GATE], cwd=tmp_path, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}, timeout=60)
    assert (done.returncode, (tmp_path / "coming").read_text()) == (status, "")


@pytest.mark.parametrize(
    ("reason", "ids"), [("It was busy.", ["pr", "pr-again"]), ("The guard stopped the load at 9 s", ["pr"])]
)
def test_the_gate_tries_again_under_a_free_id_unless_the_guard_stopped_the_load(tmp_path, reason, ids):
    (tmp_path / "results").mkdir()
    (tmp_path / "given.json").write_text(json.dumps({"verdict": "invalid", "reasons": [reason], "run_id": "pr"}))
    script = tmp_path / "ansible-playbook"
    script.write_text('#!/bin/sh\necho "$@" >> calls; cp given.json results/verdict.json\n')
    script.chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run([ROOT / GATE, "-e", "hpa_bench_run_id=pr"], cwd=tmp_path, env=environment, timeout=60)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert (done.returncode, [call.split("hpa_bench_run_id=")[-1].split()[0] for call in calls]) == (2, ids)
