import csv
import json
import uuid

from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.report import report
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import hpa_report

from tests.support.modules import call
from tests.support.playbook import run_tasks
from tests.support.records import line, run, store
from tests.support.series import cycle, keep

DELETED = [{"resource": "ContainerCluster", "phase": "delete", "seconds": 2.5}]


def make(directory, lifecycle=(), collapse=True, **task):
    return report(directory, lifecycle, Task(**task), collapse_labels=collapse)


def json_rows(directory):
    return [json.loads(text) for text in (directory / "perfkitbenchmarker_results.json").read_text().splitlines()]


def test_json_is_in_perfkits_form_and_text_cannot_add_a_label(tmp_path):
    make(store(tmp_path, run(metadata={"note": "a|,|valid:no"})))
    rows = json_rows(tmp_path)
    fields = "metric value unit timestamp test product_name official owner run_uri sample_uri labels"
    assert {tuple(row) for row in rows} == {tuple(fields.split())}
    assert len({row["sample_uri"] for row in rows}) == len(rows)
    space = uuid.uuid5(uuid.NAMESPACE_OID, "r1 995.0")
    for number, each in enumerate(rows[:10]):
        assert each["sample_uri"] == str(uuid.uuid5(space, f"{number} {each['metric']} {each['timestamp']}"))
    row = next(row for row in rows if row["metric"] == "k8s/num_replicas_any")
    pairs = [part.split(":", 1) for part in row["labels"][1:-1].split("|,|")]
    assert pairs == sorted(pairs)
    labels = dict(pairs)
    assert (labels["note"], labels["valid"], labels["resource_name"]) == ("a¦,¦valid:no", "True", "deploy/fib")
    cluster = ("cloud", "cluster_type", "name", "zone", "size", "machine_type", "nodepools", "num_nodepools")
    assert {"project", *(f"container_cluster_{key}" for key in (*cluster, "min_size", "max_size"))} <= labels.keys()
    assert (labels["container_cluster_size"], labels["container_cluster_machine_type"]) == ("1", "e2")
    make(tmp_path, collapse=False)
    assert json_rows(tmp_path)[0]["metadata"]["note"] == "a|,|valid:no"


def test_csv_keeps_text_as_text(tmp_path):
    make(store(tmp_path, run(metadata={"formula": "=1+1", "lines": 'é,"b"\nc', "number": -3})))
    with (tmp_path / "samples.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    columns = list(rows[0])
    assert ",".join(columns[:10]) == "timestamp,test,metric,value,unit,product_name,official,owner,run_uri,sample_uri"
    assert columns[10:] == sorted(columns[10:])
    assert (rows[0]["formula"], rows[0]["lines"], rows[0]["number"]) == ("'=1+1", 'é,"b"\nc', "-3")
    assert len(rows) == len(json_rows(tmp_path))


def test_a_second_report_and_check_mode_change_nothing(tmp_path):
    record = store(tmp_path, run()) / "record.ndjson"
    before = record.read_bytes()
    assert make(tmp_path, DELETED, check_mode=True).written.changed
    assert ([*tmp_path.iterdir()], record.read_bytes()) == ([record], before)
    assert len(make(tmp_path, DELETED).written.changed) == 5
    assert make(tmp_path, DELETED).written.changed == []
    assert [row["value"] for row in make(tmp_path).samples if row["metric"] == "Time to Delete"] == [2.5]


def test_a_record_opens_wherever_it_was_cut(tmp_path):
    record = store(tmp_path, run(seconds=12)) / "record.ndjson"
    whole = record.read_bytes()
    for size in range(whole.index(b"\n") + 1, whole.index(b'"type": "end"'), 211):
        record.write_bytes(whole[:size])
        assert make(tmp_path, DELETED).summary["invalid_reasons"][0] == "The run was stopped before its end."
        assert make(tmp_path).written.changed == []


def test_the_objective_given_replaces_the_records_and_a_wrong_one_changes_nothing(tmp_path):
    folder = str(keep(tmp_path / "run", cycle(slow=range(12, 20), objective_latency_ms=1000)))
    assert "objective_percentile must be" in call(hpa_report.MODULE, run_dir=folder, objective_percentile=0.95)["msg"]
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["record.ndjson"]
    assert call(hpa_report.MODULE, run_dir=folder)["summary"]["outside_objective_s"] == 0
    assert call(hpa_report.MODULE, run_dir=folder, objective_latency_ms=800, check_mode=True)["changed"]
    assert not call(hpa_report.MODULE, run_dir=folder, check_mode=True)["changed"]
    assert call(hpa_report.MODULE, run_dir=folder, objective_latency_ms=800)["summary"]["outside_objective_s"] == 8


def test_each_sample_keeps_its_own_metadata_in_both_files(tmp_path):
    many = [
        line("pod", 30, uid=n, name=f"p{n}", node="n1", phase="Running", ready=True, terminating=False)
        for n in range(200)
    ]
    result = call(
        hpa_report.MODULE,
        run_dir=str(keep(tmp_path / "run", cycle(10, *many))),
        full_samples=True,
        collapse_labels=False,
    )
    assert json_rows(tmp_path / "run") == result["samples"]
    with (tmp_path / "run/samples.csv").open(newline="") as file:
        pods = [row["pod"] for row in csv.DictReader(file) if row["metric"] == "scalebench_pod/starting_s"]
    assert pods == ["new", *(f"p{n}" for n in range(200))]


def test_ansibles_module_path_writes_the_same_pages(tmp_path):
    folder = keep(tmp_path / "run", cycle())
    make(folder)
    tasks = """
tasks:
  - {scalebench.kube.hpa_report: {run_dir: run}, async: 200, poll: 1, register: again, failed_when: again is changed}
  - {scalebench.kube.hpa_compare: {runs: run, thresholds: [{figure: decision_s, max: 9}]}, async: 200, poll: 1}
"""
    code, output = run_tasks(tasks, cwd=tmp_path)
    assert (code, "1 check failed" in output) == (2, True), output
    assert "1 of 1 check failed" in (folder / "comparison.html").read_text()


def test_a_lifecycle_time_takes_a_unit(tmp_path):
    lifecycle = [DELETED[0] | {"seconds": "2m"}]
    result = call(hpa_report.MODULE, run_dir=str(store(tmp_path, run())), lifecycle=lifecycle)
    assert [row["value"] for row in result["samples"] if row["metric"] == "Time to Delete"] == [120]
