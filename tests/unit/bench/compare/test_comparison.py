from xml.etree import ElementTree

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare

from tests.support.comparisons import cells
from tests.support.modules import call
from tests.support.records import line
from tests.support.series import cycle, keep, series


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": []}, "at least one run"),
        ({"runs": ["nowhere"]}, "not a folder"),
        ({"runs": ["bare"]}, "there is no run"),
        ({"baseline": "s"}, "part of the baseline"),
        ({"confidence": 95}, "such as 0.95"),
        ({"objective_error_rate": 5}, "objective_error_rate must be"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    series(tmp_path / "s", [10])
    (tmp_path / "bare").mkdir()
    assert message in call(hpa_compare.MODULE, **{"runs": ["s"], "dest": "out"} | options)["msg"]
    assert not (tmp_path / "out").exists()


def test_without_a_valid_run_the_task_fails_and_odd_text_leaves_the_xml_whole(tmp_path, compare):
    run = keep(tmp_path / "s/1", cycle(10, line("end", 102, error='\x1b[31m<a b="c">&\x00')))
    assert "No run is valid" in compare(run)["msg"]
    failure = ElementTree.parse(tmp_path / "out/junit.xml").find(".//failure")
    assert failure.get("message").endswith('[31m<a b="c">&\ufffd')
    (run / "record.ndjson").write_text("")
    assert "No run can be read" in compare(run)["msg"]
    assert ElementTree.parse(tmp_path / "out/junit.xml").getroot().get("failures") == "1"


def test_check_mode_and_a_second_call_change_nothing(tmp_path):
    folder = series(tmp_path / "s", [10, 11])
    assert len(call(hpa_compare.MODULE, runs=[folder], check_mode=True, diff=True)["diff"]) == 4
    assert sorted(path.name for path in (tmp_path / "s").iterdir()) == ["1", "2"]
    assert [call(hpa_compare.MODULE, runs=[folder], check_mode=mode)["changed"] for mode in (False, False, True)] == [
        True,
        False,
        False,
    ]


def test_the_page_does_not_call_never_the_same_as_a_number(tmp_path, compare):
    result = compare(series(tmp_path / "a", [10] * 4, size="a"), series(tmp_path / "b", [None] * 4, size="b"))
    assert cells(result)["B"]["difference"]["verdict"] == "no_figure"
    page = (tmp_path / "out/comparison.html").read_text(encoding="utf-8")
    assert "B has no figure for \u201cHPA decides\u201d in stage 2. The autoscaler did not scale up" in page


def test_a_recovery_that_was_not_needed_is_told_by_its_code(tmp_path, compare):
    result = compare(series(tmp_path / "s", [10]))
    cell = cells(result, "recovered_s")["A"]
    assert (cell["median"], cell["nulls"], cell["reason_codes"]) == (0, 0, ["never_left_objective"])
    assert ["recovered_s", "no", "need"] in [row.split() for row in result["table"]]


@pytest.mark.parametrize(("after", "tag"), [(20, '"tag bad">higher'), (5, '"tag good">lower')])
def test_the_page_colours_a_difference_by_the_figures_better_direction(tmp_path, compare, after, tag):
    compare(series(tmp_path / "a", [10] * 4, size="a"), series(tmp_path / "b", [after] * 4, size="b"))
    page = (tmp_path / "out/comparison.html").read_text(encoding="utf-8")
    assert tag in page.partition(">decision_s</small>")[2].partition("</tr>")[0]
