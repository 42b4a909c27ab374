"""However a file is saved it gives the same curve, or else a question."""

import gzip
import json
from datetime import UTC, datetime, timedelta

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.source import load_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.traffic.files import MAX_LINES
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.traffic.table import MAX_CELLS
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

START = datetime(2026, 3, 14, 23, 59, tzinfo=UTC)
RATES = [12.5, 1200, 0, 40]
CURVE = [[0, 12.5], [60, 1200], [120, 0], [180, 40]]
TIMES = [START + timedelta(minutes=minute) for minute in range(4)]
EPOCHS = [int(time.timestamp()) for time in TIMES]
COUNTS = [rate * 60 for rate in RATES]
ISO = "%Y-%m-%d %H:%M:%S"


@pytest.fixture
def read(tmp_path):
    def read(content, name="traffic.csv", **keys):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_of({"traffic": {"file": str(tmp_path / name), **keys}})

    return read


def table(header="Time,req/s", row="{time},{value}", spelling=ISO, values=RATES, end="\n"):
    rows = (row.format(time=time.strftime(spelling), value=value) for time, value in zip(TIMES, values, strict=True))
    return end.join([header, *rows, ""])


def prometheus(*series):
    result = [
        {"metric": labels, "values": [[at, str(value)] for at, value in enumerate_minutes(values)]}
        for labels, values in series
    ]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


def enumerate_minutes(values):
    return [(EPOCHS[0] + 60 * minute, value) for minute, value in enumerate(values)]


def lines(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


FORMATTED = ["12.5 req/s", "1.2K req/s", "0 req/s", "40 req/s"]
CLOUDWATCH = "Id,m1\nStatusCode,Complete\nMessages,\nFull label,AWS/ApplicationELB RequestCount\nLabel,RequestCount"
FORMS = {
    "grafana": table('"Time","checkout"', values=FORMATTED, end="\r\n"),
    "grafana, unformatted": lines(
        '"Time","sum(rate(http_requests_total[1m]))"', ((at * 1000, rate) for at, rate in enumerate_minutes(RATES))
    ),
    "grafana, for old Excel": "\ufeffsep=;\r\n" + table('"Time";"a"', "{time};{value}", values=FORMATTED, end="\r\n"),
    "grafana, for Excel": table('"Time"\t"a"', "{time}\t{value}", values=FORMATTED, end="\r\n").encode("utf-16"),
    "grafana 6": table("Series;Time;Value", '"rps";"{time}";{value}', "%Y-%m-%dT%H:%M:%S+01:00"),
    "cloudwatch": table(CLOUDWATCH, spelling="%Y/%m/%d %H:%M:%S", values=COUNTS),
    "datadog": table("query,group,time,value", "sum:hits{{*}}.as_rate(),*,{time},{value}", "%Y-%m-%dT%H:%M:%S.000Z"),
    "a German spreadsheet": table(
        "Zeit;Aufträge (req/s)", "{time};{value}", "%d.%m.%Y %H:%M", ["12,5", "1.200,0", "0", "40"]
    ).encode("cp1252"),
    "an American one": table(spelling="%m/%d/%Y %I:%M:%S %p", row='{time},"{value}"', values=["12.5", "1,200", 0, 40]),
    "a British one": table(spelling="%d/%m/%Y %H:%M"),
    "months by name": table(spelling="%b %d, %Y %H:%M", row='"{time}",{value}'),
    "date and time apart": table("Date,Time,req/s", spelling="%Y-%m-%d,%H:%M:%S"),
    "a title and a total": "Checkout, last Saturday\n,\n" + table() + "\nTotal,1252.5\n",
    "a numbered data frame": table(",Time,req/s", "7,{time},{value}"),
    "newest first": lines("Time,req/s", reversed(enumerate_minutes(RATES))),
    "two exports joined": table() + table(),
    "requests a minute": table("Time,Requests per minute", values=COUNTS),
    "counts": table("period,count", values=COUNTS),
    "typed by hand": lines("seconds,rps", CURVE),
    "two series": table("Time,a,b", "{time},{value},{value}", values=[f"{rate / 2} req/s" for rate in RATES]),
    "a counter that restarts": prometheus(({"__name__": "http_requests_total"}, [9e6, 9000750, 72000, 72000, 74400])),
    "cloudwatch's API": json.dumps(
        {
            "MetricDataResults": [
                {"Id": "m1", "Label": "RequestCount", "Timestamps": [str(each) for each in TIMES], "Values": COUNTS}
            ]
        }
    ),
    "datadog's API": json.dumps(
        {"series": [{"expression": "sum:hits{*}.as_count()", "scope": "*", "pointlist": enumerate_minutes(COUNTS)}]}
    ),
    "json lines": "\n".join(json.dumps({"time": at, "rps": rate}) for at, rate in enumerate_minutes(RATES)),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_stage(read, form):
    (stage,) = read(FORMS[form]).stages
    assert (stage.duration, stage.curve) == (240, CURVE)


def test_a_file_may_be_compressed(read):
    assert read(gzip.compress(table().encode()), "traffic.csv.gz").stages[0].curve == CURVE


BY_CODE = prometheus(({"code": "200"}, [10, 20, 30]), ({"code": "500"}, [1, "NaN", 3]))


@pytest.mark.parametrize(
    ("series", "rates"),
    [(None, [11, 21, 33]), ("code=200", [10, 20, 30]), ('{code="200"}', [10, 20, 30]), ("5*", [1, 3])],
)
def test_series_are_summed_unless_one_is_named(read, series, rates):
    assert [rate for _, rate in read(BY_CODE, unit="per_second", series=series).stages[0].curve] == rates


OFFSETS = [index**2 / 300 for index in range(30)]  # 18 in the first second, then 7 and 5.
REQUESTS = [START + timedelta(seconds=offset) for offset in OFFSETS]
LOGS = {
    "times alone": "\n".join(each.isoformat() for each in REQUESTS),
    "an inference trace": lines("TIMESTAMP,ContextTokens", ((f"{each:%F %T.%f}0", 4808) for each in REQUESTS)),
    "whole seconds": lines("time,path,status", ((f"{each:%F %T}", "/a", 200) for each in REQUESTS)),
    "nginx": "".join(f'10.0.0.1 - - [{each:%d/%b/%Y:%T %z}] "GET / HTTP/1.1" 200 2\n' for each in REQUESTS),
    "with bare CRs": "".join(f'::1 - - [{each:%d/%b/%Y:%T %z}] "GET / HTTP/1.1" 200 2\r' for each in REQUESTS),
    "json lines": "\n".join(json.dumps({"ts": each.timestamp(), "status": 200}) for each in REQUESTS),
}


@pytest.mark.parametrize("form", LOGS)
def test_a_row_for_each_request_is_counted_by_the_second(read, form):
    load = read(LOGS[form])
    assert load.stages[0].curve == [[0, 18], [1, 7], [2, 5]]
    assert "30 rows, read as one request each" in load.description


def test_whole_seconds_of_a_log_make_no_waves_at_another_speed(read):
    log = lines("time,status", ((EPOCHS[0] + index // 4, 200) for index in range(48)))
    assert read(log, speed=1.5).stages[0].curve == [[0, 4]]


IRREGULAR = lines("Time,checkout", ((EPOCHS[0] + index**2, 5) for index in range(30)))
DATES = "Time,req/s\n01/02/2026 23:59,1\n02/02/2026 00:00,2"


@pytest.mark.parametrize(
    ("content", "question", "answer", "curve"),
    [
        (table("Time,checkout"), "rates or counts. Its highest, 1,200, .* 20 a second", {"unit": "per_second"}, CURVE),
        (table("Time,/m/home", values=COUNTS), "rates or counts", {"unit": "count"}, CURVE),
        (table("Time,sum(rate(x[1m])) * 60", values=COUNTS), "rates or counts", {"unit": "per_minute"}, CURVE),
        (prometheus(({}, RATES)), "rates or counts", {"unit": "per_second"}, CURVE),
        (IRREGULAR, "rates or counts", {"unit": "per_second"}, [[0, 5]]),
        (table("Time,rps,db", "{time},{value},80"), "may not be in the same unit", {"series": "rps"}, CURVE),
        (table("Time,rps,db", "{time},{value},80 ms"), "in ms, which is no unit", {"series": "rps"}, CURVE),
        (table("Time,a,Total", "{time},0 rps,{value} rps"), "may be the sum", {"series": "total"}, CURVE),
        (DATES, "with the day or with the month", {"date_order": "day_first"}, [[0, 1], [60, 2]]),
        ("t;rps\n0;1\n2;3", "plain numbers", {"time_unit": "min"}, [[0, 1], [120, 3]]),
        ("seconds;rps\n0;1,250\n2;3", "decimals or thousands", {"decimal": "comma"}, [[0, 1.25], [2, 3]]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_is_ambiguous_is_asked_and_the_answer_works(read, content, question, answer, curve):
    with pytest.raises(InputError, match=question) as raised:
        read(content)
    assert f"traffic.{next(iter(answer))}" in str(raised.value)
    assert read(content, **answer).stages[0].curve == curve


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows of data"),
        (b"PK\x03\x04" + bytes(range(256)), "is no text"),
        (table(values=[1, "lots", 2, 3]), "Line 3 of .* has 'lots' under 'req/s', which is no number"),
        (table(values=[1, -2, 2, 3]), "the value -2 for 'req/s' at 2026-03-15 00:00:00"),
        (table(values=[1, "2,5", 2, 3]), "Line 3 of .* more cells than the header"),
        (table(values=[0, 0, 0, 0]), "holds no requests"),
        (table().replace("00:01:00", "25:61:00"), "Line 4 of .* where a time should be"),
        (table(spelling="%Y-%m-%d %H:00"), "two values"),
        ("Time,rps\n1.77353E+12,1\n1.77353E+12,2", "a spreadsheet has rounded"),
        (BY_CODE[:-5], "not valid JSON"),
        ('{"status": "error", "errorType": "bad_data", "error": "parse error"}', "error of Prometheus's: parse error"),
        ('{"data": {"result": [{"metric": {}, "value": [1773511200, "1"]}]}}', "query_range"),
        (table() * 25 + "," * (MAX_CELLS + 1), "limit of 4,000,000 cells"),
        ("\n" * (MAX_LINES + 1), "limit of 1,000,000 lines"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_cannot_be_played_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
