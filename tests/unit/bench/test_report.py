import csv
import json

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.report import report
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.records import run, store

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
    assert make(tmp_path, DELETED, check_mode=True).rewritten
    assert ([*tmp_path.iterdir()], record.read_bytes()) == ([record], before)
    assert len(make(tmp_path, DELETED).rewritten) == 4
    assert make(tmp_path, DELETED).rewritten == []
    assert [row["value"] for row in make(tmp_path).samples if row["metric"] == "Time to Delete"] == [2.5]


def test_a_record_opens_wherever_it_was_cut(tmp_path):
    record = store(tmp_path, run(seconds=12)) / "record.ndjson"
    whole = record.read_bytes()
    for size in range(whole.index(b"\n") + 1, whole.index(b'"type": "end"'), 97):
        record.write_bytes(whole[:size])
        assert make(tmp_path, DELETED).summary["invalid_reasons"][0] == "The run was stopped before its end."
        assert make(tmp_path).rewritten == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "does not begin"),
        ('{"type": "run", "at": 1, "format": 2}\n', "format 2"),
        ('{"type": "run", "at": 1, "format": 1}\nnonsense\n{"type": "end", "at": 2}\n', "Line 2"),
    ],
)
def test_what_is_no_record_is_refused(tmp_path, content, message):
    (tmp_path / "record.ndjson").write_text(content)
    with pytest.raises(InputError, match=message):
        make(tmp_path)
