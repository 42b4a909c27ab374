"""The results disk fills, two runs start at once, and a task fails at the highest verbosity."""

import base64
import secrets
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._local.site import Site

from tests.cluster.driver import succeed
from tests.faults.bench import Bench, bare, seconds_of_load, side_by_side, summary_of
from tests.support.playbook import run_tasks


@contextmanager
def small_disk(path):
    """Yields a function that fills it."""

    def fill():
        with suppress(OSError):
            (path / "ballast").write_bytes(bytes(shutil.disk_usage(path).total))

    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "results", path], check=True)
    try:
        yield fill
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)


def test_the_results_disk_fills(plane, client, tmp_path):
    def fill_during(phase):
        with bare(plane, client, tmp_path) as bench, small_disk(bench.folder / "results") as fill:
            if phase == "load":
                bench.settings["stages"] = [{"duration": 600, "rate": 5}]
            moments = {
                "start": lambda: True,
                "load": lambda: seconds_of_load(bench.run_dir) >= 2,
                "report": "Waiting for the objects to be deleted",
            }
            with bench.playing():
                bench.until(moments[phase])
                fill()
            assert bench.process.returncode == 2, bench.output
            assert "No space left on device" in bench.output
            bench.assert_nothing_is_left(client)
            assert {path.name for path in bench.run_dir.glob("*")} == (set() if phase == "start" else {"record.ndjson"})
            if phase != "start":
                (bench.folder / "results/ballast").unlink()
                summary = summary_of(bench.run_dir)
                assert bool(summary["faults"]) == (phase == "load"), summary["faults"]
                assert summary["requests"]["ok"] > 0

    side_by_side(fill_during, ["start", "load", "report"])


def race(runs, refusal):
    """One is refused, and the other is not disturbed. Returns that one."""
    side_by_side(Bench.play, runs)
    winner, loser = sorted(runs, key=lambda bench: refusal in bench.output)
    assert refusal in loser.output and refusal not in winner.output, winner.output + loser.output
    assert loser.process.returncode == 2
    summary = summary_of(winner.run_dir)
    assert (summary["faults"], summary["requests"]["failed"]) == ("", 0), winner.output
    assert winner.process.returncode == (0 if summary["valid"] else 2), winner.output
    return winner


def test_two_runs_want_one_namespace_or_one_folder(plane, client, tmp_path):
    def meet(case):
        with bare(plane, client, tmp_path, results_dir=str(tmp_path / "results")) as first:
            other_id = {"run_id": "other"} if case == "belongs to the run" else {}
            winner = race([first, Bench(tmp_path, **first.settings | other_id)], case)
            probes = len(first.server.seen) - summary_of(winner.run_dir)["requests"]["sent"]
            assert probes == 1
            first.assert_nothing_is_left(client)

    side_by_side(meet, ["belongs to the run", "Another run is using the folder"])


def test_two_runs_want_the_local_cluster(tmp_path):
    given = {"cluster_name": "faults-two", "local_sync_period": 2, "local_metrics_resolution": 2}
    try:
        race([Bench(tmp_path, **given), Bench(tmp_path, **given)], "Another run is using the local cluster")
        assert not Site("faults-two", Path("/var/lib")).exists()
    finally:
        succeed(name="faults-two", state="absent")


def test_a_failure_at_the_highest_verbosity_shows_no_secret(plane, tmp_path):
    secret = secrets.token_hex(16)
    content = yaml.safe_load(plane.kubeconfig.read_text())
    key = content["users"][0]["user"]["client-key-data"]
    refused = content | {"users": [content["users"][0] | {"user": {"token": secret}}]}
    given = {"provider": "existing", "headers": {"Authorization": secret}, "ready_timeout": 5}
    given["url"] = f"http://127.0.0.1:1/?api_key={secret}"
    variables = {"K8S_AUTH_HOST": plane.server, "K8S_AUTH_API_KEY": secret, "K8S_AUTH_CA_CERT": str(plane.ca_cert)}
    encoded = base64.b64encode(yaml.safe_dump(refused).encode()).decode()

    def failure(case):
        message, settings, env = case
        bench = Bench(tmp_path, **given | settings)
        assert bench.play("-vvvv", "--diff", env=env) == 2
        assert message in bench.output
        return bench.output + "".join(path.read_text() for path in bench.run_dir.glob("*"))

    cases = [
        ("answered 401", {}, variables),
        ("answered 401", {"kubeconfig": refused}, {}),
        ("0 of 1 pods are ready", {"kubeconfig": content}, {}),
        ("Cannot load the Kubernetes credentials", {"kubeconfig": encoded}, {}),
    ]
    shown = "".join(side_by_side(failure, cases))

    # With async a module runs as a program of its own.
    (tmp_path / "vars.yml").write_text(yaml.safe_dump({"refused": refused}))
    task = "tasks:\n- scalebench.kube.job_wait: {kubeconfig: '{{ refused }}', name: none}\n  async: 60\n  poll: 1"
    python = "ansible_python_interpreter={{ansible_playbook_python}}"
    code, output = run_tasks(task, "-vvvv", "-e", "@vars.yml", "-e", python, cwd=tmp_path)
    assert (code, "answered 401" in output) == (2, True), output
    for text in (secret, key[100:140], encoded[100:140]):
        assert text not in shown + output
