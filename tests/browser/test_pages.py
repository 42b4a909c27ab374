"""The pages in a real Chromium."""

import contextlib
import shutil

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report
from playwright.sync_api import sync_playwright

from tests.support.modules import call
from tests.support.records import gap, line
from tests.support.series import cycle, keep, series

OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"),
)
MARKUP = "</script><img src=x onerror=alert(1)><b>{{7*7}}&amp;\"'"
DRAIN = [
    line("stage", 80, number=4, rate=1),
    line("disruption", 80, stage=4, action="drain", node="n1", pods=["new"]),
    line("disruption_end", 83, stage=4, error=None),
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as started:
        yield started


@contextlib.contextmanager
def opened(browser, path, width=1200):
    """The page must ask for nothing but itself, complain of nothing, and fit the window."""
    complaints, requests = [], []
    with browser.new_page(viewport={"width": width, "height": 900}, offline=True) as page:
        page.set_default_timeout(120_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        for chart in page.locator(".chart").all():
            chart.locator(".scatterlayer .trace").first.wait_for(state="attached")
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (complaints, requests) == ([], [path.as_uri()])


def report(tmp_path, lines, **options):
    return call(hpa_report.MODULE, run_dir=str(keep(tmp_path / "run", lines)), **options)


def text(page, selector):
    return " ".join(" ".join(page.locator(selector).all_inner_texts()).split())


def test_a_report_gives_the_verdict_the_charts_and_the_waterfall(browser, tmp_path):
    report(tmp_path, cycle(10, *DRAIN, *gap("node", 40, 45), slow=range(12, 30)), pod_capacity=10)
    with opened(browser, tmp_path / "run/report.html") as page:
        assert text(page, "h1") == "Outside the objective for 18 s of 100 s"
        assert "HPA decides 10 s after the rise to 20/s New pod answers 15 s" in text(page, "#headline")
        assert "Recovered 20 s" in text(page, "#headline")
        assert text(page, "figcaption b") == "Load Latency Replicas CPU utilization Nodes"

        charts = page.locator(".chart")
        ready, wanted, _, demand = charts.nth(2).evaluate("chart => chart.data")
        assert [each["y"].index(2) * each["dx"] for each in (ready, wanted, demand)] == [24, 20, 10]
        assert charts.nth(4).locator(".js-line").count() == 2  # The gap breaks the line.
        # The band of the 18 s, that of the gap, and the drain's line lie where the axis has those times.
        for chart in (charts.first, charts.last):
            area = chart.locator(".nsewdrag").bounding_box()
            second = area["width"] / 100
            boxes = [shape.bounding_box() for shape in chart.locator(".shapelayer path").all()]
            spans = [(round((box["x"] - area["x"]) / second), int(box["width"] / second + 0.1)) for box in boxes]
            assert spans == [(12, 18), (40, 5), (10, 50), (80, 0)]

        rise = page.locator(".step").first
        bars = [bar.bounding_box() for bar in rise.locator(".phases i").all()]
        second = rise.locator(".marks .recovered_s i").bounding_box()["width"] / 20
        assert [round((bar["x"] - bars[0]["x"]) / second) for bar in bars] == [0, 9, 10, 10, 11, 12, 14]
        assert "No phases: the autoscaler did not scale down in this step." in text(page, "#steps")
        assert "Node-seconds the watch of the nodes was disconnected" in text(page, "#elasticity")

        charts.first.scroll_into_view_if_needed()
        area = charts.first.locator(".nsewdrag").bounding_box()
        page.mouse.move(area["x"] + area["width"] * 0.2, area["y"] + 40)
        page.mouse.down()
        page.mouse.move(area["x"] + area["width"] * 0.5, area["y"] + 40, steps=3)
        page.mouse.up()
        charts.last.locator(".xtick", has_text="35 s").wait_for()
        assert charts.last.evaluate("chart => chart.layout.xaxis.range") == pytest.approx([20, 50], abs=0.5)


def test_names_stay_text_on_a_narrow_screen(browser, tmp_path):
    trouble = [
        line("stage", 80, number=4, rate=1),
        line("disruption", 80, stage=4, action="drain", node=MARKUP, pods=[]),
        line("disruption_end", 83, stage=4, error=MARKUP),
        line("lost", 40, source="node", reason=MARKUP),
        line("synced", 45, source="node"),
    ]
    lines = cycle(10, *trouble, name=MARKUP, metadata={"note": MARKUP}, path=MARKUP + "x" * 300)
    lines[0]["owner"] = MARKUP
    next(each for each in lines if each["type"] == "load")["failed"] = {MARKUP: 1}
    next(each for each in lines if "containers" in each)["containers"][0]["image"] = MARKUP
    report(tmp_path, lines)
    with opened(browser, tmp_path / "run/report.html", width=360) as page:
        parts = ("findings", "disruptions", "pods", "requests", "gaps", "workload", "cluster", "settings")
        assert [part for part in parts if MARKUP not in text(page, f"#{part}")] == []
        assert MARKUP in text(page, "header")
        assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("cut", "cause", "charts"),
    [
        (lambda lines: [each for each in lines if each["at"] < 1023], "stopped before its end", 5),
        (lambda lines: [*lines[:4], line("end", 0, error="The metrics API is empty.")], "metrics API is empty", 0),
    ],
    ids=["killed", "without load"],
)
def test_an_invalid_run_says_so_first(browser, tmp_path, cut, cause, charts):
    report(tmp_path, cut(cycle()))
    with opened(browser, tmp_path / "run/report.html") as page:
        assert text(page, "h1") == "This run is invalid"
        assert cause in text(page, "#verdict")
        assert page.locator(".chart").count() == charts
        assert ("New pod answers none no added pod became Ready" in text(page, "#headline")) == bool(charts)
        assert "profile quick" in text(page, "#settings")


def test_a_comparison_shows_what_differs_and_what_is_noise(browser, tmp_path):
    for cpu, decisions in ((50, [10, 11, 12, 13]), (70, [20, 21, 22, 27]), (MARKUP, [9, 12, 13, 14])):
        series(tmp_path / "s" / str(decisions[0]), decisions, target_cpu=cpu)
    keep(tmp_path / "s/killed", cycle(target_cpu=50)[:-1])
    call(hpa_compare.MODULE, runs=[str(tmp_path / "s")], thresholds=[{"figure": "decision_s", "max": 20}])
    with opened(browser, tmp_path / "s/comparison.html", width=360) as page:
        assert text(page, "h1") == "1 of 3 checks failed"
        row = "decision_s 11.5 s 10 to 13 21.5 s +87% higher 20 to 27 12.5 s +8.7% within noise 9 to 14"
        assert row in text(page, "#figures-main")
        assert f"target_cpu 50 70 {MARKUP}" in text(page, "#settings")
        assert "left out s-killed" in text(page, "#runs")
        assert page.locator(".chart").first.locator(".trace").count() == 12
        assert page.locator("img").count() == 0
