"""What the role's last steps make of the earlier ones' results."""

from dataclasses import asdict

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps import cluster, verdict
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._errors import ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.plans import Play

UP = {"created": True, "connection": {"kubeconfig": "k"}, "metadata": {"container_cluster_name": "scalebench-r"}}
GKE = {"provider": "gke", "location": "us-central1-a", "run_id": "r"}
WORKLOADS = {"workloads": [{"namespace": "fib"}]}


class Finishing(Play):
    """The modules give `answers`, one after another."""

    def __init__(self, steps, answers=(), **settings):
        super().__init__(**settings)
        self.steps, self.answers, self.calls, self.said = steps, list(answers), [], []
        self.steps["plan"] = {"plan": asdict(make_plan(self))}
        self.context = Context(self, Task(show=self.said.append), {})

    def registered(self, name):
        return self.steps.get(name.removeprefix("_hpa_bench_"))

    def call(self, module, options):
        self.calls.append((module, options.get("remove") or options.get("state")))
        answer = self.answers.pop(0)
        if answer.get("failed"):
            raise ModuleFailedError(answer)
        return answer


def test_the_image_goes_even_if_the_cluster_does_not():
    answers = [{"failed": True, "msg": "Denied."}, {}]
    play = Finishing({"cluster": {"cluster": UP | {"created_repository": True}}}, answers, **GKE)
    with pytest.raises(ScalebenchError, match="Denied"):
        cluster.clean_up(play.context)
    assert play.calls == [("gke_teardown", ["clusters"]), ("gke_teardown", ["images"])]


def test_a_cluster_whose_creation_never_began_is_not_missed():
    play = Finishing({"cluster": {"cluster": {"created": True}}}, [{"deleted": [], "delete_seconds": None}], **GKE)
    assert cluster.clean_up(play.context)["cluster"]["lifecycle"] == []


@pytest.mark.parametrize(("found", "settings"), [(UP, {"keep_cluster": True}), (UP | {"created": False}, {})])
def test_of_a_cluster_that_stays_only_the_workload_goes(found, settings):
    steps = {"cluster": {"cluster": found}, "deploy": {"failed": True}, "checks": WORKLOADS}
    play = Finishing(steps, [{}], **GKE, **settings)
    assert cluster.clean_up(play.context)["cluster"]["connection"] == {"kubeconfig": "k"}
    assert play.calls == [("hpa_workload", "absent")]
    assert "costs money" in play.said[0]


def test_the_verdict_gives_every_failure_once(tmp_path):
    summary = {"run_id": "r", "valid": False, "invalid_reasons": ["The host left."]}
    summaries = [summary, summary]
    loop = {
        "failed": True,
        "msg": "One or more items failed",
        "results": [{}, {"failed": True, "msg": "The host left."}],
    }
    steps = {
        "failure": loop,
        "report": {"summaries": summaries},
        "cleanup": {"failed": True, "msg": "The cluster is left."},
        "upload": {"failed": True, "msg": "No bucket."},
    }
    with pytest.raises(ScalebenchError) as caught:
        verdict.verdict(Finishing(steps, results_dir=str(tmp_path)).context)
    assert str(caught.value).splitlines() == ["The host left.", "The cluster is left.", "No bucket.", "Verdict: error."]
