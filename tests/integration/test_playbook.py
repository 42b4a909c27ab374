"""What the playbook does before there is a cluster."""

import json

import pytest

from tests.support.playbook import ROOT, run


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-e", "hpa_bench_max_replica=3"], "Did you mean hpa_bench_max_replicas?"),
        (["-e", "hpa_bench_max_replicas=many"], "hpa_bench_max_replicas"),
        (["-e", '{"hpa_bench_behavior": {"scaledown": {}}}'], "scaledown"),
        (["-e", "hpa_bench_manifests=app.yml"], "no HorizontalPodAutoscaler"),
        (["-e", "hpa_bench_locustfile=app.yml"], "Cannot load"),
    ],
)
def test_a_wrong_setting_fails_before_anything_is_started(tmp_path, args, message):
    (tmp_path / "app.yml").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")
    code, output = run(ROOT / "hpa_bench.yml", "-e", "hpa_bench_provider=existing", *args, cwd=tmp_path)
    assert code == 2, output
    assert message in output
    assert "Start the cluster" not in output
    assert {path.name for path in (tmp_path / "results").iterdir()} == {"verdict.json", "summary.md"}
    verdict = json.loads((tmp_path / "results/verdict.json").read_text())
    assert (verdict["verdict"], message in verdict["reasons"][0]) == ("error", True)
    assert output.splitlines()[-1] == "Verdict: error."


def test_check_mode_takes_survey_answers_and_does_nothing(tmp_path):
    answers = "hpa_bench_provider=existing hpa_bench_max_replicas=3 hpa_bench_target_cpu= hpa_bench_keep_alive=no"
    code, output = run(ROOT / "hpa_bench.yml", "--check", "-v", "-e", answers, cwd=tmp_path)
    assert code == 0, output
    assert all(text in output for text in ("max_replicas: 3", "target_cpu: 70", "keep_alive: false", "changed=0"))
    assert "1 run, with 2 min of load: about 3 min" in output
    assert list(tmp_path.iterdir()) == []
