import json
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_report, hpa_upload

from tests.support.google.errors import UNAVAILABLE
from tests.support.modules import call
from tests.support.records import run
from tests.support.series import keep

TABLE = "proj.mart.results"
SAMPLES = "perfkitbenchmarker_results.json"
FILES = {"record.ndjson", "summary.json", "summary.md", "report.html", SAMPLES, "samples.csv"}


@pytest.fixture(autouse=True)
def places(google, fast_clock):
    google.storage.buckets["kept"] = {"name": "kept"}
    google.bigquery.datasets["proj.mart"] = "EU"
    google.bigquery.seconds = 3


def reported(directory, lines=None, **options):
    keep(directory, lines or run(seconds=5))
    assert not call(hpa_report.MODULE, run_dir=str(directory), **options).get("failed")
    return directory


@pytest.fixture
def folder(tmp_path):
    return reported(tmp_path / "r1")


def upload(directory, **options):
    places = {"bucket": "gs://kept/hpa/", "bigquery_table": "mart.results"}
    return call(hpa_upload.MODULE, run_dir=str(directory), **places | options)


def samples(directory):
    return [json.loads(line) for line in (directory / SAMPLES).read_text().splitlines()]


def test_a_run_gets_to_both_places_once(google, folder):
    (folder / "kubeconfig").write_text("secret")
    foreseen = upload(folder, check_mode=True, diff=True)
    assert (foreseen["changed"], google.writes, len(foreseen["diff"])) == (True, [], 7)

    result = upload(folder)
    assert result == {key: value for key, value in foreseen.items() if key != "diff"}
    assert (result["url"], result["table"], result["loaded"]) == ("gs://kept/hpa/r1/", TABLE, ["r1"])
    assert google.storage.objects == {("kept", f"hpa/r1/{name}"): (folder / name).read_bytes() for name in FILES}
    assert google.bigquery.rows[TABLE] == samples(folder)

    writes = len(google.writes)
    assert [upload(folder, check_mode=mode)["changed"] for mode in (True, False)] == [False, False]
    assert len(google.writes) == writes


def test_a_new_analysis_replaces_the_files_and_adds_no_rows(google, folder):
    upload(folder)
    rows = len(google.bigquery.rows[TABLE])
    call(hpa_report.MODULE, run_dir=str(folder), objective_latency_ms=1)
    result = upload(folder)
    assert "summary.json" in result["uploaded"]
    assert "record.ndjson" not in result["uploaded"]
    assert (result["loaded"], len(google.bigquery.rows[TABLE])) == ([], rows)

    del google.bigquery.tables[TABLE]
    assert upload(folder)["loaded"] == ["r1"]


def test_a_series_with_an_invalid_run_and_metadata_as_objects(google, tmp_path):
    first = reported(tmp_path / "s/1", collapse_labels=False)
    second = reported(tmp_path / "s/2", [each for each in run(seconds=5) if each["type"] not in ("end", "load_end")])
    (tmp_path / "s/junit.xml").write_text("<a/>")
    result = upload(tmp_path / "s", bigquery_table="proj:mart.results")
    assert set(result["uploaded"]) == {"junit.xml", *(f"{n}/{name}" for n in (1, 2) for name in FILES)}
    call(hpa_report.MODULE, run_dir=str(first))
    assert google.bigquery.rows[TABLE] == samples(first) + samples(second)
    assert all("|valid:False|" in row["labels"] for row in samples(second))


def test_lost_answers_and_passing_failures_leave_each_row_once(google, folder):
    google.fail("storage.objects.insert", UNAVAILABLE)
    google.lose_reply("bigquery.tables.insert")
    google.lose_reply("bigquery.jobs.insert", skip=1)
    google.bigquery.failures = ["backendError"]
    assert upload(folder)["loaded"] == ["r1"]
    assert google.storage.objects["kept", "hpa/r1/record.ndjson"] == (folder / "record.ndjson").read_bytes()
    assert google.bigquery.rows[TABLE] == samples(folder)
    assert not upload(folder)["changed"]


def test_a_failed_or_slow_job_is_picked_up_by_the_next_task(google, folder):
    google.bigquery.failures = ["quotaExceeded"]
    failed = upload(folder)
    assert (failed["error_kind"], failed["url"], failed["table"]) == ("quota", "gs://kept/hpa/r1/", None)
    google.bigquery.seconds = 100
    assert "is RUNNING" in upload(folder, timeout=50)["msg"]
    assert upload(folder)["table"] == TABLE
    assert google.bigquery.rows[TABLE] == samples(folder)


def test_another_run_of_that_name_is_kept_and_the_samples_still_go(google, folder, tmp_path):
    upload(folder)
    before = dict(google.storage.objects)
    result = upload(reported(tmp_path / "other/r1"))
    assert "another run of the same name" in result["msg"]
    assert (google.storage.objects, result["loaded"]) == (before, ["r1"])
    assert "already holds results" in upload(folder, state="checked")["msg"]


def test_the_record_of_a_run_without_a_report_is_kept(google, tmp_path):
    result = upload(keep(tmp_path / "r1", run(seconds=5)))
    assert (result["uploaded"], result["table"]) == (["record.ndjson"], None)
    assert "hpa_report makes it" in result["msg"]


def test_a_damaged_sample_loads_nothing(google, folder):
    with (folder / SAMPLES).open("a") as file:
        file.write('{"metric": ')
    assert "is no sample" in upload(folder)["msg"]
    assert google.bigquery.rows[TABLE] == []


def test_a_check_changes_nothing(google):
    result = upload(Path("results/next"), state="checked")
    assert (result["changed"], result["url"], result["table"]) == (False, "gs://kept/hpa/next/", TABLE)
    assert (google.storage.objects, google.bigquery.tables, google.bigquery.jobs) == ({}, {}, {})


@pytest.mark.parametrize(
    ("options", "denied", "words"),
    [
        ({"bucket": "https://kept/"}, None, "must be a bucket's name"),
        ({"bucket": "kept/../x"}, None, "must be a bucket's name"),
        ({"bigquery_table": "results"}, None, "must be dataset.table"),
        ({"bigquery_table": "mart.a`b"}, None, "must be dataset.table"),
        ({"bucket": " ", "bigquery_table": ""}, None, "Set bucket"),
        ({"bucket": "gone"}, None, "no bucket gone"),
        ({"bucket": "theirs"}, None, "has no permission storage.objects.create"),
        ({"bigquery_table": "other.mart.results"}, None, "no dataset other.mart"),
        ({"bigquery_table": "mart.people"}, None, "is missing the columns labels, metric"),
        ({}, "bigquery.jobs.create", "bigquery.jobs.create"),
        ({}, "bigquery.tables.create", "bigquery.tables.create"),
    ],
)
def test_a_check_refuses(google, options, denied, words):
    google.storage.foreign = google.storage.read_only = {"theirs"}
    google.bigquery.add_table("proj.mart.people", [{"name": "owner", "type": "STRING"}])
    google.bigquery.denied = {denied}
    assert words in upload("next", state="checked", **options)["msg"]


def test_a_table_that_is_there_must_fit_and_be_writable(google, folder):
    upload(folder)
    fields = {each["name"]: each for each in google.bigquery.tables[TABLE]["schema"]["fields"]}
    fields["timestamp"]["type"] = "TIMESTAMP"
    assert not upload("next", state="checked").get("failed")
    google.bigquery.denied = {"bigquery.tables.updateData"}
    assert upload("next", state="checked")["error_kind"] == "permission"
    fields["log_uri"]["mode"] = "REQUIRED"
    assert "requires the column log_uri" in upload("next", state="checked")["msg"]
    fields["value"]["type"] = "INTEGER"
    assert "value is INTEGER" in upload("next", state="checked")["msg"]
