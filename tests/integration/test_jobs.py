"""The real API server and Job controller. The tests play the kubelet, and the controllers of custom kinds."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import Resource
from ansible_collections.scalebench.kube.plugins.modules import job as job_module
from ansible_collections.scalebench.kube.plugins.modules import job_wait, manifest

from tests.support.jobs import LIVES, MERGE, batch_job, conditions, crd, eventually
from tests.support.modules import call
from tests.support.playbook import run_tasks

BACKUP = ("jobs.example.com/v1", "Backup")
PYTORCH = ("kubeflow.org/v1", "PyTorchJob")
RULES = {"success": [{"condition": "Done"}], "failure": [{"field": "status.phase", "values": ["Broken"]}]}


@pytest.fixture(scope="module", autouse=True)
def crds(plane):
    definition = [crd(*kind) for kind in (*LIVES, BACKUP)]
    assert "failed" not in call(manifest.MODULE, kubeconfig=str(plane.kubeconfig), definition=definition, wait=True)


@pytest.fixture
def common(plane, namespace):
    return {"kubeconfig": str(plane.kubeconfig), "namespace": namespace, "timeout": 60}


@pytest.fixture
def job(common):
    return lambda definition, **options: call(job_module.MODULE, **common | {"definition": definition} | options)


@pytest.fixture
def wait(common):
    return lambda **options: call(job_wait.MODULE, **common | options)


class Custom:
    def __init__(self, api, namespace, kind, name="work", labels=None):
        self._api = api
        self._resource = Resource(*kind, f"{kind[1].lower()}s", namespaced=True)
        self._namespace = namespace
        self.path = self._resource.path(namespace, name)
        self.which = {"api_version": kind[0], "kind": kind[1], "name": name}
        metadata = {"name": name, "labels": labels or {}}
        self.definition = {"apiVersion": kind[0], "kind": kind[1], "metadata": metadata, "spec": {"epochs": 1}}

    def create(self):
        self._api("POST", self._resource.path(self._namespace), body=self.definition)
        return self

    def set(self, status):
        path = self.path if self._resource.kind == "Workflow" else f"{self.path}/status"
        body = [{"op": "add", "path": "/status", "value": status}]
        self._api("PATCH", path, body=body, content_type="application/json-patch+json")
        return self

    def patch(self, **body):
        self._api("PATCH", self.path, body=body, content_type=MERGE)


@pytest.fixture
def custom(api, namespace):
    return lambda *args, **options: Custom(api, namespace, *args, **options)


@pytest.fixture
def pods(api, namespace):
    return lambda: api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]


@pytest.fixture
def set_pod(api, namespace, pods):
    def set_pod(**status):
        name = eventually(pods)[0]["metadata"]["name"]
        api("PATCH", f"/api/v1/namespaces/{namespace}/pods/{name}/status", body={"status": status}, content_type=MERGE)

    return set_pod


def when(word, act):
    """A progress callback that acts once, when a line has the word."""
    acts = [act]
    return lambda line: word in line and acts and acts.pop()()


def states(result):
    return [each["state"] for each in result["job"]["timeline"]]


@pytest.mark.parametrize("kind", LIVES, ids=lambda kind: f"{kind[1]}.{kind[0]}")
def test_each_custom_kind_ends_both_ways(kind, custom, job):
    unfinished, success, failures = LIVES[kind]
    for number, ending in enumerate([success, *failures]):
        work = custom(kind, f"work-{number}")
        life = [*unfinished, ending]
        result = job(work.definition, show=when("Pending", lambda w=work, life=life: [w.set(each) for each in life]))
        assert result["job"]["outcome"] == ("succeeded" if ending is success else "failed"), result
        assert result.get("failed", False) is (ending is not success)
        assert len(states(result)) == len(life) + 1
        assert ending is success or "Because" in result["msg"] or kind[1] == "StudyJob"


def test_a_batch_job_succeeds_once_and_goes_with_its_pods(job, set_pod, pods):
    predicted = job(batch_job(), check_mode=True, diff=True)
    assert (predicted["action"], predicted["diff"]["before"], pods()) == ("created", "", [])
    start = when("Pending", lambda: set_pod(phase="Running", **conditions("Ready")))
    end = when("Running", lambda: set_pod(phase="Succeeded", **conditions(Ready="False")))
    done = job(batch_job(), show=lambda line: (start(line), end(line)))
    assert (done["action"], done["job"]["outcome"]) == ("created", "succeeded")
    assert [state for state in states(done) if state != "SuccessCriteriaMet"] == ["Pending", "Running", "Complete"]
    again = job(batch_job())
    assert (again["changed"], again["job"]["uid"], states(again)) == (False, done["job"]["uid"], ["Complete"])
    assert job(batch_job(), rerun="on_failure")["changed"] is False
    assert job(batch_job(), rerun="always", check_mode=True)["action"] == "replaced"
    assert job(batch_job(), state="absent", check_mode=True)["changed"]
    assert len(pods()) == 1
    assert job(done["job"]["object"], state="absent")["action"] == "deleted"
    assert pods() == []
    assert job(batch_job(), state="absent")["changed"] is False


def test_a_batch_job_fails_with_its_reasons_and_can_run_again(job, set_pod):
    killed = {"name": "main", "state": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}
    failed = job(batch_job(), show=when("Pending", lambda: set_pod(phase="Failed", containerStatuses=[killed])))
    assert "/work failed: BackoffLimitExceeded" in failed["msg"]
    assert "container main exited with 137 (OOMKilled)" in failed["msg"]
    assert (failed["changed"], failed["job"]["pods"][0]["exit_code"]) == (True, 137)
    assert eventually(lambda: job(batch_job())["job"]["events"])[0].startswith("BackoffLimitExceeded")
    second = job(batch_job(), rerun="on_failure", wait=False)
    assert (second["action"], second["job"]["outcome"]) == ("replaced", "unfinished")
    assert second["job"]["uid"] != failed["job"]["uid"]


def test_a_job_that_deletes_itself_at_its_end_still_succeeds(job, set_pod):
    result = job(batch_job(ttlSecondsAfterFinished=0), show=when("Pending", lambda: set_pod(phase="Succeeded")))
    assert result["job"]["outcome"] == "succeeded"


def test_a_changed_job_is_refused_unless_replaced(job):
    def start(definition, **options):
        return job(definition, wait=False, **options)

    uid = start(batch_job(script="hunter2"))["job"]["uid"]
    refused = start(batch_job(script="hunter3"))
    assert "cannot be changed: spec.template. Set replace" in refused["msg"]
    assert (refused["changed"], "hunter" in str(refused)) == (False, False)
    assert "restartPolicy" in start(batch_job(pod={"restartPolicy": "Sometimes"}), replace=True)["msg"]
    steered = start(batch_job(script="hunter2", activeDeadlineSeconds=500), replace=True)
    assert (steered["action"], steered["job"]["uid"]) == ("updated", uid)
    predicted = start(batch_job(script="new"), replace=True, check_mode=True, diff=True)
    assert (predicted["action"], predicted["job"]["name"]) == ("replaced", "work")
    assert "- new" in predicted["diff"]["after"]
    replaced = start(batch_job(script="new"), replace=True)
    assert (replaced["action"], replaced["job"]["uid"] != uid) == ("replaced", True)


def test_a_job_made_by_others_is_the_same_job(job, api, namespace):
    api("POST", f"/apis/batch/v1/namespaces/{namespace}/jobs", body=batch_job())
    assert job(batch_job(), wait=False)["changed"] is False
    assert "Set replace" in job(batch_job(script="other"), wait=False)["msg"]


def test_what_a_queue_changed_is_left_alone(job, custom):
    work = custom(PYTORCH)
    work.definition["spec"]["suspend"] = True
    job(work.definition, wait=False)
    work.patch(spec={"suspend": False})
    again = job(work.definition, wait=False)
    assert (again["changed"], again["job"]["object"]["spec"]["suspend"]) == (False, False)


def test_an_old_success_does_not_pass_for_a_changed_definition(job, custom):
    ignoring, rerunning = custom(PYTORCH), custom(("sparkoperator.k8s.io/v1beta2", "SparkApplication"))
    for work in (ignoring, rerunning):
        job(work.definition, wait=False)
        work.set(LIVES[work.which["api_version"], work.which["kind"]][1]).definition["spec"]["epochs"] = 2
    assert "cannot be changed: spec.epochs" in job(ignoring.definition)["msg"]
    life = [{"applicationState": {"state": state}} for state in ("RUNNING", "FAILED")]
    result = job(rerunning.definition, show=when("Outdated", lambda: [rerunning.set(each) for each in life]))
    assert (result["action"], states(result)) == ("updated", ["Outdated", "RUNNING", "FAILED"])


def test_an_unknown_kind_that_has_ended_changes_only_if_it_counts_generations(job, custom):
    work = custom(BACKUP)
    job(work.definition, wait=False)
    work.set(conditions("Done")).definition["spec"]["epochs"] = 2
    assert "cannot be changed: spec.epochs" in job(work.definition, **RULES)["msg"]
    work.set(conditions("Done") | {"observedGeneration": 1})
    result = job(work.definition, **RULES, wait=False)
    assert (result["action"], result["job"]["state"]) == ("updated", "Outdated")


def test_a_status_of_an_older_generation_does_not_count(wait, custom):
    work = custom(BACKUP).create().set({"phase": "Broken", "observedGeneration": 1})
    work.patch(spec={"epochs": 2})
    done = conditions("Done") | {"observedGeneration": 2}
    assert states(wait(**work.which, **RULES, show=when("Outdated", lambda: work.set(done)))) == ["Outdated", "Done"]


def test_generated_names_and_cleanup(job, api, namespace, pods):
    first, second = (job(batch_job("w" * 70 + "-", suspend=True), wait=False)["job"]["name"] for _ in range(2))
    assert (first != second, len(first)) == (True, 63)
    late = job(batch_job("seed-"), cleanup="always", timeout=2)
    assert (late["failed"], late["cleaned_up"], pods()) == (True, True, [])
    assert len(api("GET", f"/apis/batch/v1/namespaces/{namespace}/jobs")["items"]) == 2
    assert "no name to delete" in job(batch_job("seed-"), state="absent")["msg"]


def test_a_timeout_says_why(job, set_pod, api, namespace):
    late = job(batch_job("held", suspend=True), timeout=2)
    assert "It is suspended" in late["msg"]
    assert (late["job"]["outcome"], late["job"]["object"]["spec"]["suspend"]) == ("unfinished", True)
    job(batch_job(), wait=False)
    set_pod(conditions=[{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no GPU"}])
    assert "Unschedulable: no GPU" in job(batch_job(), timeout=2)["msg"]
    job(refused := batch_job("refused", pod={"serviceAccountName": "nobody"}), wait=False)
    eventually(lambda: 'serviceaccount "nobody" not found' in job(refused, timeout=1)["msg"])


def test_the_pods_of_any_kind_are_found_by_their_owner(wait, custom, api, namespace, set_pod):
    work = custom(BACKUP).create().set({"phase": "Broken"})
    owner = {
        "apiVersion": BACKUP[0],
        "kind": BACKUP[1],
        "name": "work",
        "uid": api("GET", work.path)["metadata"]["uid"],
    }
    worker = batch_job("worker", backoffLimit=5)
    worker["metadata"]["ownerReferences"] = [owner]
    api("POST", f"/apis/batch/v1/namespaces/{namespace}/jobs", body=worker)
    set_pod(phase="Failed", reason="Evicted")
    assert wait(**work.which, **RULES)["job"]["pods"][0]["reason"] == "Evicted"


def test_deletion_waits_for_a_pod_that_does_not_hold_its_owner_up(job, api, namespace, pods):
    made = job(batch_job(parallelism=0), wait=False)["job"]
    template = made["object"]["spec"]["template"]
    # Owned by something else, as an executor is by its driver, so the Job's controller does not adopt it.
    driver = api("POST", f"/api/v1/namespaces/{namespace}/configmaps", body={"metadata": {"name": "driver"}})
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "driver", "uid": driver["metadata"]["uid"]}
    own = {"name": "late", "finalizers": ["example.com/hold"], "ownerReferences": [owner | {"controller": True}]}
    path = f"/api/v1/namespaces/{namespace}/pods"
    api("POST", path, body=template | {"metadata": template["metadata"] | own})
    api("DELETE", f"{path}/late")
    release = {"body": {"metadata": {"finalizers": None}}, "content_type": MERGE}
    show = when("/late: held by", lambda: api("PATCH", f"{path}/late", **release))
    assert job(made["object"], state="absent", show=show)["action"] == "deleted"
    assert pods() == []


def test_a_namesake_does_not_stand_in_for_a_deleted_job(wait, custom, api):
    work = custom(PYTORCH).create()

    def swap():
        api("DELETE", work.path)
        work.create().set(conditions("Succeeded"))

    result = wait(**work.which, show=when("Pending", swap))
    assert "was deleted before its end" in result["msg"]
    assert [each["outcome"] for each in result["jobs"]] == ["deleted"]


def test_a_lost_connection_is_no_ending(wait, custom, relay):
    work = custom(PYTORCH).create()

    def cut():
        relay.drop()
        work.set(conditions("Succeeded"))

    result = wait(**work.which, host=f"https://127.0.0.1:{relay.port}", show=when("Pending", cut))
    assert result["job"]["outcome"] == "succeeded"


def test_many_jobs_under_one_deadline(wait, custom):
    a, b, c = (custom(PYTORCH, name, labels={"set": "x"}) for name in "abc")
    custom(PYTORCH, "other").create().set(conditions("Failed"))
    a.create().set(conditions("Succeeded"))
    which = {"kind": "PyTorchJob", "label_selectors": ["set=x"]}
    result = wait(**which, min_jobs=2, show=when("/a is", lambda: b.create().set(conditions("Succeeded"))))
    assert ("failed" in result, [each["name"] for each in result["jobs"]]) == (False, ["a", "b"])
    b.set(conditions("Failed"))
    c.create()
    early = wait(**which)
    assert (early["job"]["name"], early["counts"]["unfinished"]) == ("b", 1)
    assert "failed" not in wait(**which, check_mode=True)
    late = wait(**which, fail_fast=False, show=when("/c is", lambda: c.set(conditions("Succeeded"))))
    assert (late["msg"].splitlines()[0], late["counts"]["succeeded"]) == ("1 of 3 jobs did not succeed.", 2)


@pytest.mark.parametrize(("phase", "outcome"), [("Succeeded", "succeeded"), ("Running", "unselected")])
def test_a_job_that_leaves_the_selection_is_not_called_deleted(wait, custom, phase, outcome):
    work = custom(("argoproj.io/v1alpha1", "Workflow"), labels={"done": "no"}).create()
    leave = when("Pending", lambda: work.patch(metadata={"labels": {"done": "yes"}}, status={"phase": phase}))
    assert wait(kind="Workflow", label_selectors=["done=no"], show=leave)["job"]["outcome"] == outcome


def test_mistakes_are_named(job, wait, custom):
    assert "- condition: Succeeded" in job(custom(BACKUP).definition)["msg"]
    assert "there is no Backup work" in wait(**custom(BACKUP).which, **RULES, timeout=2)["msg"]
    assert "It has one in kubeflow.org/v2beta1" in job(custom(("kubeflow.org/v1", "MPIJob")).definition)["msg"]
    assert "Did you mean PyTorchJob" in wait(kind="pytorchjob", name="x")["msg"]
    assert "no kind Gadget in a.example.com/v1" in wait(api_version="a.example.com/v1", kind="Gadget", name="x")["msg"]
    assert "either name or label_selectors" in wait(label_selectors=[""])["msg"]
    assert "unable to parse requirement" in wait(label_selectors=["a in b"])["msg"]
    assert 'User "nobody" cannot list' in wait(name="x", impersonate_user="nobody")["msg"]
    assert "must hold one job" in job([batch_job("a"), batch_job("b")])["msg"]
    assert 'namespaces "nowhere" not found' in job(batch_job(), namespace="nowhere")["msg"]


def test_from_a_playbook_with_a_template(plane, namespace, tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/study.j2").write_text(
        "\ufeffapiVersion: kubeflow.org/v1alpha1\r\nkind: StudyJob\r\n"
        "metadata: {generateName: s-}\r\nspec: {goal: {{ goal }}, step: '{{ raw }}'}\r\n"
    )
    play = f"""
module_defaults:
  group/scalebench.kube.k8s: {{namespace: {namespace}, kubeconfig: {plane.kubeconfig}}}
vars: {{goal: 7, raw: !unsafe "{{{{ inputs.x }}}}"}}
tasks:
  - scalebench.kube.job: {{template: study.j2, src: "", success: [{{field: spec.goal, value: 7}}]}}
    register: made
  - scalebench.kube.job_wait:
      kind: StudyJob
      name: "{{{{ made.job.name }}}}"
      success: [{{field: spec.goal, values: [7]}}]
    async: 60
    poll: 1
    register: seen
  - assert:
      that: [made is changed, seen.job.uid == made.job.uid, "'inputs.x' in seen.job.object.spec.step"]
"""
    code, output = run_tasks(play, cwd=tmp_path)
    assert code == 0, output
    assert f"s: StudyJob {namespace}/s-" in output


@pytest.mark.parametrize("replace", [False, True])
def test_a_finished_spark_application_takes_a_new_ttl_in_place(job, custom, replace):
    work = custom(("sparkoperator.k8s.io/v1beta2", "SparkApplication"))
    first = job(work.definition, wait=False)
    work.set({"applicationState": {"state": "COMPLETED"}, "executionAttempts": 3})
    work.definition["spec"]["timeToLiveSeconds"] = 3600
    result = job(work.definition, replace=replace)
    assert (result["action"], result["job"]["outcome"]) == ("updated", "succeeded")
    assert (result["job"]["uid"], result["job"]["failed_attempts"]) == (first["job"]["uid"], 2)


def test_a_success_shows_the_attempts_before_it(job, wait, api, namespace, pods):
    def end(pod, phase, code, restarts=0):
        main = {"name": "main", "restartCount": restarts, "state": {"terminated": {"exitCode": code}}}
        body = {"status": {"phase": phase, "containerStatuses": [main]}}
        api("PATCH", f"/api/v1/namespaces/{namespace}/pods/{pod}/status", body=body, content_type=MERGE)

    def pending():
        return [pod["metadata"]["name"] for pod in pods() if pod["status"]["phase"] == "Pending"]

    job(batch_job(backoffLimit=1), wait=False)
    (first,) = eventually(pending)
    end(first, "Failed", 3)
    (second,) = eventually(pending)
    end(second, "Succeeded", 0)
    lines = []
    found = wait(name="work", show=lines.append)["job"]
    attempts = [(each["pod"], each["phase"], each["exit_code"]) for each in found["attempts"]]
    assert (found["failed_attempts"], attempts) == (1, [(first, "Failed", 3), (second, "Succeeded", 0)])
    assert lines[-1].endswith("/work succeeded after 1 failed attempt")

    in_place = batch_job("in-place", backoffLimit=6, pod={"restartPolicy": "OnFailure"})
    job(in_place, wait=False)
    end(eventually(pending)[0], "Succeeded", 0, restarts=2)
    assert job(in_place, cleanup="always")["job"]["failed_attempts"] == 2


def test_the_pods_of_an_older_operator_are_found_once(wait, custom, api, namespace, set_pod):
    work = custom(PYTORCH).create()
    labels = {"pytorch-job-name": "work", "pytorch_job_name": "work"}
    body = {"metadata": {"name": "master", "labels": labels}, "spec": {"containers": [{"name": "a", "image": "none"}]}}
    eventually(lambda: api("GET", f"/api/v1/namespaces/{namespace}/serviceaccounts")["items"])
    api("POST", f"/api/v1/namespaces/{namespace}/pods", body=body)
    set_pod(phase="Failed")
    work.set({"state": "Failed"})
    assert [pod["name"] for pod in wait(**work.which)["job"]["pods"]] == ["master"]


def test_the_pod_of_an_older_katib_is_told_from_a_namesake(wait, custom, api, namespace):
    work = custom(("kubeflow.org/v1beta1", "Experiment")).create()
    eventually(lambda: api("GET", f"/api/v1/namespaces/{namespace}/serviceaccounts")["items"])
    for name, labels in (("algorithm", {"suggestion": "work"}), ("namesake", {})):
        metadata = {"name": name, "labels": labels | {"experiment": "work"}}
        body = {"metadata": metadata, "spec": {"containers": [{"name": "a", "image": "none"}]}}
        api("POST", f"/api/v1/namespaces/{namespace}/pods", body=body)
    work.set({"conditions": [{"type": "Failed", "status": "True"}]})
    assert [pod["name"] for pod in wait(**work.which)["job"]["pods"]] == ["algorithm"]
