"""Using the pages: links, phones, paper, touch, the keyboard and the dark theme."""

import re
import shutil

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report

from tests.support.modules import call
from tests.support.pages import cut_off, opened, text
from tests.support.series import keep
from tests.support.variants import PRICES, sweep, variant_run

ODD = "run #1 ü%20?"
REPORT = f"{ODD}/report.html"
A4_PIXELS = 703  # Within the margins.


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of a series whose original is gone. Its latency goes up to 30,000 ms."""
    original = tmp_path_factory.mktemp("original") / "s"
    sweep(original, {target: (200 + target, target // 3) for target in (50, 60, 70, 80)}, repeats=1)
    lines = variant_run(400, 30, target_cpu=40)
    for each in lines:
        if each.get("latency") == {"900": 10}:
            each["latency"] = {"30000": 10}
    call(hpa_report.MODULE, run_dir=str(keep(original / ODD, lines)), prices=PRICES)
    call(hpa_compare.MODULE, runs=[str(original)], prices=PRICES)
    return shutil.move(original, tmp_path_factory.mktemp("copy") / "moved")


def view(page):
    """The seconds that the charts show. All must show the same."""
    (shown,) = {tuple(chart.evaluate("chart => chart.layout.xaxis.range")) for chart in page.locator(".chart").all()}
    return shown


def test_links_lead_both_ways_in_a_copy_of_the_folder(browser, folder):
    with opened(browser, folder / "comparison.html") as page:
        dot = page.locator(".strip a[href]").first
        assert dot.get_attribute("title").startswith(f"s-{ODD}: ")
        assert page.locator("#runs a").all_inner_texts() == [f"s-{ODD}"]  # The others have no report.
        dot.click()
        page.wait_for_url(re.compile(r"/moved/.*/report\.html"))
        assert f"s-{ODD}" in text(page, "header")
        page.click("nav a")
        page.wait_for_url((folder / "comparison.html").as_uri())


def test_a_report_that_is_made_again_keeps_its_link(tmp_path):
    run = str(sweep(tmp_path / "s", {50: (200, 0), 60: (200, 0)}, repeats=1) / "50-0")
    call(hpa_report.MODULE, run_dir=run)
    unlinked = (tmp_path / "s/50-0/report.html").read_text()
    call(hpa_compare.MODULE, runs=[str(tmp_path / "s")], dest=str(tmp_path / "elsewhere"))
    assert (tmp_path / "s/50-0/report.html").read_text() == unlinked
    assert call(hpa_compare.MODULE, runs=[str(tmp_path / "s")])["changed"]
    assert not call(hpa_report.MODULE, run_dir=run)["changed"]
    assert not call(hpa_compare.MODULE, runs=[str(tmp_path / "s")])["changed"]


@pytest.mark.parametrize("name", [REPORT, "comparison.html"], ids=["report", "comparison"])
def test_nothing_is_cut_on_a_phone_or_on_paper(browser, folder, name):
    with opened(browser, folder / name, width=390, color_scheme="dark") as page:
        assert cut_off(page) == []
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(230, 235, 243)"
    with opened(browser, folder / name, color_scheme="dark") as page:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        page.emulate_media(media="print")
        page.set_viewport_size({"width": A4_PIXELS, "height": 1000})
        assert cut_off(page) == []
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(15, 23, 42)"


def test_pointing_reads_all_charts_and_keys_zoom_them(browser, folder):
    with opened(browser, folder / REPORT) as page:
        wide = page.locator(".tile b", has_text="30,000")
        assert (
            wide.evaluate("b => { const r = new Range(); r.selectNodeContents(b); return r.getClientRects().length }")
            == 1
        )
        page.locator(".chart").first.scroll_into_view_if_needed()
        area = page.locator(".chart .nsewdrag").first.bounding_box()
        page.mouse.move(area["x"] + area["width"] * 0.305, area["y"] + 40)
        assert re.search(r"Served 10/s .* p95 30,000 ms Replicas Ready 2 .* Nodes Ready 1", text(page, ".readout"))
        page.mouse.move(0, 0)

        page.locator(".charts").focus()
        page.keyboard.press("+")
        assert view(page) == (25, 75)
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
        assert text(page, ".readout > b") == "26 s"
        page.keyboard.press("0")
        assert view(page) == (0, 100)


def test_fingers_zoom_the_charts(browser, folder):
    with opened(browser, folder / REPORT, width=390, has_touch=True, is_mobile=True) as page:
        page.locator(".chart").nth(1).evaluate("chart => chart.scrollIntoView({block: 'center'})")
        box = page.locator(".chart").nth(1).bounding_box()
        touch, y = page.context.new_cdp_session(page), box["y"] + 60
        for kind, apart in (("touchStart", 30), ("touchMove", 60), ("touchMove", 90)):
            fingers = [{"x": 210 + side * apart, "y": y, "id": side + 1} for side in (-1, 1)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        start, end = view(page)
        assert end - start == pytest.approx(100 / 3, rel=0.1)
        page.get_by_text("Show all").tap()
        assert view(page) == (0, 100)
        page.touchscreen.tap(200, y)
        assert "Replicas" in text(page, ".readout")
