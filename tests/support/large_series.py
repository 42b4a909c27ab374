"""The role's steps before and after the load, as one job on stored runs of 250 pods each."""

import json

from tests.support.awx import TEMPLATES, questions
from tests.support.records import pod
from tests.support.series import cycle, keep

PLAY = """
- hosts: localhost
  gather_facts: false
  tasks:
    - block:
        - import_role: {name: scalebench.kube.hpa_bench}
      rescue: # There is no cluster.
        - debug: {msg: "PLANNED {{ _hpa_bench_plan.runs | length }}"}
    - command: cp -rlT {{ stored }} {{ hpa_bench_results_dir }}
    - set_fact: {_hpa_bench_failure: {}, _hpa_bench_deploy: {}}
    - block:
        - import_role: {name: scalebench.kube.hpa_bench, tasks_from: finish}
      always:
        - debug:
            msg: >-
              REGISTERED {{ hpa_bench_summaries | length }} {{ hpa_bench_summary.pods | length }}
              {{ hpa_bench_samples | map(attribute='run_uri') | unique | length }}
              {{ hpa_bench_comparison.groups | length }}
"""


def check_large_series(job_pod, runs, **options):
    stored = job_pod.directory / "stored"
    more = [pod(30 + n / 10, f"fib-7d9c5b6f84-{n:05}", ready=True, node="n1", started=True) for n in range(249)]
    for number in range(1, runs + 1):
        keep(stored / f"large/large-{number:0{len(str(runs))}}", cycle(10, *more, variant={"target_cpu": number}))
    (job_pod.project / "large.yml").write_text(PLAY)
    answers = {each["variable"]: "" for each in questions(TEMPLATES["benchmark"])} | {
        "hpa_bench_keep_alive": "false",
        "stored": str(stored),
        "hpa_bench_results_dir": str(job_pod.directory / "results"),
        "hpa_bench_run_id": "large",
        "hpa_bench_provider": "existing",
        "hpa_bench_stages": "- {duration: 10s, rate: 2}\r\n" * 100,
        "hpa_bench_repeats": str(runs),
        "hpa_bench_thresholds": "- figure: pod_seconds\n  max: 1",
    }
    job = job_pod.launch({"playbook": "large.yml", "extra_vars": json.dumps(answers)}, {}, **options)
    assert f"PLANNED {runs}" in job.output and "no kubeconfig was found" in job.output, job.output[:8000]
    assert f"REGISTERED {runs} 250 {runs} {runs}" in job.output, job.output[-5000:]
    assert (job.code, "pod_seconds" in job.output) == (2, True)
    job.check_events()
    assert job.artifacts["scalebench_left_out"]["summary"] == ["pods"]
    assert job.artifacts["scalebench_summary"]["steps"][0]["decision_s"] == 10
    assert job.artifacts["scalebench_comparison"]["passed"] is False
    return job
