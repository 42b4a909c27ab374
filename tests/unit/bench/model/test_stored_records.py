"""Records as people keep them: compressed, joined, damaged, and read by several tasks at once."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report

from tests.support.modules import call
from tests.support.records import run, store

CREATED = [{"resource": "ContainerCluster", "phase": "create", "seconds": 9}]


def report(folder, **options):
    return call(hpa_report.MODULE, run_dir=str(folder), **options)


def compressed(folder):
    plain = folder / "record.ndjson"
    packed = folder / "record.ndjson.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    plain.unlink()
    return packed


def test_a_gzipped_record_opens(tmp_path):
    plain = report(store(tmp_path, run()), check_mode=True)["summary"]
    packed = compressed(tmp_path)
    assert report(tmp_path)["summary"] == plain
    for named in (tmp_path, packed):
        found = call(hpa_compare.MODULE, runs=[str(named)], dest=str(tmp_path), check_mode=True)
        assert found["comparison"]["passed"]
    assert "Unpack it with gunzip" in report(tmp_path, lifecycle=CREATED)["msg"]
    packed.write_bytes(packed.read_bytes()[:-40])
    assert "it is damaged, or was not made by gzip" in report(tmp_path)["msg"]


def test_two_joined_records_are_refused(tmp_path):
    refusal = report(store(tmp_path, run() + run()))["msg"]
    assert f"holds more than one record: another begins at line {len(run()) + 1}" in refusal


def test_a_huge_line_is_refused_without_being_read(tmp_path):
    with (store(tmp_path, run()[:1]) / "record.ndjson").open("ab") as file:
        file.truncate(3 << 30)  # Sparse, so it takes no room.
    assert "is longer than the limit of 64 MiB" in report(tmp_path)["msg"]


@pytest.mark.parametrize("text", ["[" * 100_000, '{"type": [], "at": 1}', '{"type": "end", "at": "noon"}'], ids=len)
def test_an_odd_line_is_named(tmp_path, text):
    (tmp_path / "record.ndjson").write_text(f"{json.dumps(run()[0])}\n{text}\n")
    assert report(tmp_path)["msg"].startswith("Line 2 of")


def test_several_tasks_may_report_on_one_folder(tmp_path):
    store(tmp_path, run())
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: report(tmp_path, lifecycle=CREATED), range(4)))
    assert [each.get("msg") for each in results] == [None] * 4
    assert (tmp_path / "record.ndjson").read_text().count('"lifecycle"') == 1
    assert not list(tmp_path.glob(".*"))
    assert not report(tmp_path, lifecycle=CREATED)["changed"]
