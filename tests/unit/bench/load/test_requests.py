"""From the setting `requests` and its files to the bytes that are sent."""

import itertools
import json
from collections import Counter

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load import request_files
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.mix import turns
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import setting
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.message import messages_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

ODD = 'a "b" & c/é'
CSV = 'q,n,page,token\n"a ""b"" & c/é",2.5,/b c?d=1,secret\nx,[1],/,secret2\n'


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "rows.csv").write_text(CSV)
    return path


def request_of(requests, url="http://shop", **settings):
    return request_files.with_files_read(setting.read(Request, {"url": url, "requests": requests, **settings}), None)


def sent(entry, row=0, **settings):
    """The request's line, its headers and its body."""
    (message,) = messages_of(request_of([entry], **settings))
    head, body = message.encode(row).split(b"\r\n\r\n", 1)
    line, *headers = head.decode().split("\r\n")
    return line, dict(each.split(": ", 1) for each in headers), body


def test_a_value_is_escaped_for_its_place():
    entry = {"csv": "rows.csv", "path": "/s/${q}?q=${q}", "headers": {"x-q": "is ${q}"}}
    line, headers, body = sent(entry | {"json": {"q": "<${q}>", "n": "${n:json}", "text": "${n}", "as is": "$${q}"}})
    assert line == "POST /s/a%20%22b%22%20%26%20c%2F%C3%A9?q=a%20%22b%22%20%26%20c%2F%C3%A9 HTTP/1.1"
    assert json.loads(body) == {"q": f"<{ODD}>", "n": 2.5, "text": "2.5", "as is": "${q}"}
    assert (headers["X-Q"], headers["Content-Type"]) == (f"is {ODD}", "application/json")
    assert headers["Content-Length"] == str(len(body))
    assert sent(entry | {"form": {"a b": "${q}", "n": 1}})[2] == b"a+b=a+%22b%22+%26+c%2F%C3%A9&n=1"
    assert sent(entry | {"body": " ${q}\n"})[2] == f" {ODD}\n".encode()


def test_a_column_can_be_the_whole_path_and_the_rows_repeat():
    lines = [sent({"csv": "rows.csv", "path": "${page}"}, row)[0] for row in range(3)]
    assert lines == ["GET /b%20c?d=1 HTTP/1.1", "GET / HTTP/1.1", "GET /b%20c?d=1 HTTP/1.1"]


def test_an_entry_builds_on_the_runs_url_and_headers():
    run = {"url": "http://shop/cart?a=1", "headers": {"x-a": "${run}", "x-b": "run"}}
    line, headers, _ = sent({"method": "post", "headers": {"X-B": "own"}}, **run)
    assert line == "POST /cart?a=1 HTTP/1.1"
    assert (headers["X-A"], headers["X-B"], headers["Content-Length"]) == ("${run}", "own", "0")


def test_text_keeps_a_header_as_typed_and_a_number_in_json_a_number():
    (entry,) = request_of("- {headers: {X-Tenant: 0123}, json: {price: 9.90}}").requests
    assert (entry["headers"], entry["json"]) == ({"X-Tenant": "0123"}, {"price": 9.9})
    assert request_of([{"json": '{"a": 1}'}]).requests[0]["json"] == {"a": 1}


def test_checked_entries_pass_the_check_again():
    once = setting.read(Request, {"requests": [{"path": "/a", "json": "[]", "status": "200, 404"}, {"body": 1}]})
    assert setting.read(Request, {"requests": once.requests}) == once


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffid,name\r\n007,Zoë\r\n8,b\r\n",
        "sep=;\nid;name\n007;Zoë\n8;b",
        "Our users\n\nID\tName \tnote\n007\tZoë\ta, b\n\t\t\n8\tb\n",
        'name, id\n"Zoë", 007,\nname, id\nb, 8\n',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(rows, text):
    rows.write_bytes(text.encode())
    (entry,) = request_of([{"csv": "rows.csv", "path": "/${id}/${name}"}]).requests
    assert entry["rows"] == [{"id": "007", "name": "Zoë"}, {"id": "8", "name": "b"}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id,nam\n1,secret\n", "has no column name"),
        (b"id,name\n", "no row below"),
        (b"id,name\n1,secret,b\n", "Line 2 .* has 3 values"),
        (b"id,name\n1\n", "Line 2 .* has 1 values"),
        (b'id,name\n1,"secret\n', "not valid CSV"),
        (b'id,name\n1,"secret\r\nHost: b"\n', "line 3 .* goes into a header"),
        (b"id,name\nsecret,a\n", "id must be JSON"),
        (b"id,name,Name\n1,a,b\n", "two columns named name"),
        ("id,name\n1,a".encode("utf-16"), "not UTF-8"),
        (b"id,name\n" + b"1,a\n" * 100_001, "limit of 100,000 rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_csv_is_refused_without_its_values(rows, content, message):
    rows.write_bytes(content)
    with pytest.raises(InputError, match=message) as raised:
        request_of([{"csv": "rows.csv", "json": ["${id:json}"], "headers": {"X-Name": "${name}"}}])
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("requests", "message"),
    [
        ([{"pth": "/"}], r"requests\[0\] has the unknown key pth. Did you mean path"),
        ([{"path": "http://other/secret"}], "must begin with a slash"),
        ([{"method": "GET /secret"}], "must be one word"),
        ([{"body": "secret", "json": {}}], "both body and json"),
        ([{"body": {"a": "secret"}}], "use the key json"),
        ([{"json": '{"a": secret}'}], "not valid JSON"),
        ([{"headers": {"content-length": 3}}], "follows from the body"),
        ([{"path": "/a?b=secret"}, {"path": "/a"}], "2 entries named 'GET /a'"),
        ([{"weight": 0}], "every weight is 0"),
        ([{"status": 99}], "from 200 to 599"),
        ([{"body": "${secret}"}], "no csv to fill it"),
        ([{"csv": "rows.csv"}], "uses none of its values"),
        ([{"csv": "rows.csv", "path": "${token}"}], "must begin with a slash"),
        ([{"body_file": "gone.bin"}], "Cannot read gone.bin"),
        ([{"name": str(n)} for n in range(101)], "the limit is 100"),
    ],
)
def test_a_bad_entry_is_refused_without_its_values(requests, message):
    with pytest.raises(InputError, match=message) as raised:
        request_of(requests)
    assert "secret" not in str(raised.value)


def test_settings_that_contradict_it_are_refused():
    with pytest.raises(InputError, match="url has a path of its own"):
        request_of([{"path": "/a"}], url="http://shop/api")
    with pytest.raises(InputError, match="both say what to send"):
        request_files.with_files_read(setting.read(Request, {"requests": [{}]}), "shop.py")


def test_secrets_stay_out_of_the_record_and_still_tell_runs_apart(rows):
    entry = {"path": "/a?key=secret&q=${q}", "csv": "rows.csv", "json": {"card": "secret"}}
    entry["headers"] = {"X-Tenant": "secret", "Authorization": "${token}"}

    def identity(**changes):
        request = request_of([entry | changes])
        return setting.identity(request), request_files.files_identity(request)

    first = identity()
    assert "secret" not in str([first, setting.public(request_of([entry])), request_of([entry])])
    for change in ({"json": {"card": "b"}}, {"headers": {"X-Tenant": "b"}}, {"path": "/a?key=b&q=${q}"}, {"weight": 2}):
        assert identity(**change) != first
    rows.with_name("renewed.csv").write_text(CSV.replace("secret", "renewed"))
    assert identity(csv="renewed.csv") == first
    rows.write_text(CSV.replace("x,", "y,"))
    assert identity() != first


@pytest.mark.parametrize("workers", [1, 2, 10])
def test_the_workers_together_keep_the_weights_and_share_no_turn(workers):
    each = [itertools.islice(turns([0.7, 0.25, 0.05], worker, workers), 200 // workers) for worker in range(workers)]
    taken = list(itertools.chain(*each))
    assert Counter(index for index, _ in taken) == {0: 140, 1: 50, 2: 10}
    assert len(set(taken)) == 200
