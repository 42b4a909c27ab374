"""How a traffic file is played: its window, speed and scale, and what the run says of it."""

import math
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.source import load_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.shapes import due_times, shapes_of
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st

START = datetime(2026, 3, 14, 18)


def load(values, interval=60, header="Time,req/s", **keys):
    """Of a file with these values. None is an empty cell."""
    rows = (
        f"{START + timedelta(seconds=index * interval)},{'' if value is None else value}"
        for index, value in enumerate(values)
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "day.csv")).write_text("\n".join([header, *rows]))
        return load_of({"traffic": {"file": str(path), **keys}})


def sent(played):
    return [due for shape in shapes_of(played.stages) for due in due_times(shape)]


@pytest.mark.parametrize(
    "window",
    [
        {"start": "2026-03-14 18:01", "end": "2026-03-14T18:03:00"},
        {"start": "18:01", "duration": "2m"},
        {"start": "60s", "end": "3m"},
        {"start": "2026-03-14 19:01+01:00", "end": "18:03"},
        {"start": START + timedelta(minutes=1), "duration": 120},
    ],
)
def test_a_window_is_given_by_times_or_durations(window):
    (stage,) = load([1, 2, 3, 4], **window).stages
    assert (stage.duration, stage.curve) == (120, [[0, 2], [60, 3]])


@pytest.mark.parametrize(
    ("keys", "duration", "curve"),
    [
        ({"speed": 20}, 12, [[0, 1], [3, 3], [6, 8], [9, 4]]),
        ({"speed": 120}, 2, [[0, 2], [1, 6]]),
        ({"speed": 120, "peak": 60}, 2, [[0, 20], [1, 60]]),
        ({"scale": 0.5, "start": "90s"}, 150, [[0, 1.5], [30, 4], [90, 2]]),
    ],
)
def test_speed_changes_the_time_and_scale_or_peak_the_rates(keys, duration, curve):
    (stage,) = load([1, 3, 8, 4], **keys).stages
    assert (stage.duration, stage.curve) == (duration, curve)


def test_the_description_has_the_points_the_unit_the_peak_and_the_duration():
    assert load([60, 180, 480, 240], header="period,count", speed=20, peak=16).description == (
        "day.csv has 4 points of 'count', 60 s apart, read as the requests in each interval. "
        "Playing 4 min of it, from 2026-03-14 18:00:00 to 2026-03-14 18:04:00, with a peak of 8/s. "
        "At speed 20 and scale 2, the load lasts 12 s, peaks at 16/s and sends 96 requests."
    )


def test_a_rate_is_held_over_a_short_gap_and_a_long_gap_has_no_load():
    played = load([1, 2, None, 3, 4, 5, *[None] * 10, 6, 7])
    assert played.stages[0].curve == [[0, 1], [60, 2], [180, 3], [240, 4], [300, 5], [360, 0], [960, 6], [1020, 7]]
    assert "but for 2 gaps" in played.description


def test_a_missing_count_is_no_requests():
    assert load([60, 60, None, 60], unit="count").stages[0].curve == [[0, 1], [120, 0], [180, 1]]


@settings(max_examples=40, deadline=None)
@given(
    counts=st.lists(st.integers(1, 300), min_size=4, max_size=30),
    speed=st.floats(0.5, 200),
    arrivals=st.sampled_from(["even", "poisson"]),
)
def test_the_number_sent_is_the_integral_at_any_speed(counts, speed, arrivals):
    played = load(counts, header="Time,a", unit="count", speed=speed, scale=speed, arrivals=arrivals)
    assert sum(counts) <= len(sent(played)) <= sum(counts) + 1  # The scale and the duration are rounded.
    assert f"sends {len(sent(played)):,} requests" in played.description


def test_poisson_arrivals_follow_the_seed():
    first, again, other = (sent(load([1, 2], arrivals="poisson", seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_week_at_15_s_loads():
    week = [round(50 + 40 * math.sin(index / 917), 2) for index in range(7 * 24 * 240)]
    played = load(week, interval=15, speed=168)
    assert "40,320 points" in played.description
    assert played.stages[0].duration == 3600
    assert played.stages[0].rate == pytest.approx(sum(week) / len(week), rel=1e-5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start": "2026-03-15 18:00"}, "reaches from 2026-03-14 18:00:00 to 2026-03-14 18:04:00, and traffic asks"),
        ({"duration": "1h"}, "asks for the time from 2026-03-14 18:00:00 to 2026-03-14 19:00:00"),
        ({"start": "18:03", "end": "18:01"}, "end must be after its start"),
        ({"start": 1081}, "in quotes"),  # What YAML makes of 18:01.
        ({"speed": 0.001}, "the limit is 24 hours"),
        ({"speed": 1000}, "less than a second"),
        ({"scale": 1e5}, "the limit is 100,000"),
        ({"scale": 2, "peak": 9}, "both scale and peak"),
        ({"seed": 1}, "goes with arrivals: poisson"),
        ({"series": "web"}, "no series 'web'. It has 'req/s'"),
        ({"sped": 2}, "Did you mean speed"),
    ],
)
def test_what_cannot_be_played_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load([1, 2, 3, 4], **keys)


def of_text(tmp_path, text, **keys):
    (path := tmp_path / "typed.csv").write_text(text)
    return load_of({"traffic": {"file": str(path), **keys}})


@pytest.mark.parametrize(
    "text",
    ["seconds,rps\n0,5\n60,50\n120,90\n180,20\n900,5", "time,rps\n9:00,5\n9:01,50\n9:02,90\n9:03,20\n9:15,5"],
)
def test_a_typed_curve_holds_a_rate_until_its_next_row(tmp_path, text):
    assert of_text(tmp_path, text).stages[0].curve == [[0, 5], [60, 50], [120, 90], [180, 20], [900, 5]]


@pytest.mark.parametrize("spelling", ["Mar 14, 2026 @ 17:0{}:00.000", "Sat Mar 14 2026 18:0{}:00 GMT+0100"])
def test_the_dates_of_kibana_and_of_a_browser(tmp_path, spelling):
    text = "\n".join(["@timestamp,rps", *(f'"{spelling.format(minute)}",{minute}' for minute in range(4))])
    assert of_text(tmp_path, text, start="2026-03-14T17:02Z").stages[0].curve == [[0, 2], [60, 3]]


@pytest.mark.parametrize("name", ["Total requests", "All", "Requests total", "latency_ms", "p95", "x_bucket{le=+Inf}"])
def test_a_series_that_would_make_the_sum_wrong_is_asked_about(name):
    with pytest.raises(InputError, match="Name one in"):
        load(["1,2", "3,4"], header=f"Time,web,{name}", unit="per_second")
    assert load(["1,2", "3,4"], header=f"Time,web,{name}", unit="per_second", series="*").stages[0].rate == 5


@pytest.mark.parametrize("names", ["eu total,us total", "web,sum(rate(a_total[1m]))", "web,http_requests_total"])
def test_series_that_only_look_like_totals_are_summed(names):
    assert load(["1,2", "3,4"], header=f"Time,{names}", unit="per_second").stages[0].rate == 5
