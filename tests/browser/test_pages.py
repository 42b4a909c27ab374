"""What the pages say, in a real Chromium."""

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare

from tests.support.modules import call
from tests.support.pages import MARKUP, opened, report, text
from tests.support.records import gap, line, pod, second, target
from tests.support.series import cycle, keep, series
from tests.support.variants import PRICES, sweep, variant_run

DRAIN = [
    line("stage", 80, number=4, rate=1),
    line("disruption", 80, stage=4, action="drain", node="n1", pods=["new"]),
    line("disruption_end", 83, stage=4, error=None),
]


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
        assert "Node-seconds the watch of the nodes was disconnected" in text(page, "#cost")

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


def test_a_report_agrees_with_itself(browser, tmp_path):
    waiting = [target(25, 4), pod(25, "never"), pod(25, "late"), pod(30, "late", node="n1")]
    after_the_load = second(100, sent=0, ok=0, failed={"timeout": 7}, latency={})
    with opened(browser, report(tmp_path, cycle(10, *waiting, after_the_load, slow=range(12, 70)))) as page:
        assert "came back within the objective at 70 s" in text(page, "#headline")
        assert "did not come back" not in text(page, "main")
        assert "after the load's last whole second: 7 failed" in text(page, "#timeline")
        assert "waited up to 75 s for nodes, and 1 never got one" in text(page, "#findings")
        assert "Waiting for a node 5.0 s at least 75.0 s" in text(page, "#pods")
        assert "k8s/num_replicas_ready is the scale target's status" in text(page, "#timeline")


@pytest.mark.parametrize(("back_at", "money"), [(400, "0.78 EUR"), (None, "at least 0.18 EUR")])
def test_a_report_gives_the_cost_with_its_assumptions(browser, tmp_path, back_at, money):
    with opened(browser, report(tmp_path, variant_run(back_at), prices=PRICES)) as page:
        assert f"Cost of the run {money}" in text(page, "#cost")
        assert "A month has 730 hours" in text(page, "#cost")


def test_a_comparison_names_the_cheapest_and_plots_cost_against_the_objective(browser, tmp_path):
    folder = sweep(tmp_path / "s", {50: (2000, 0), 60: (900, 0), 80: (120, 15)}, repeats=2)
    call(hpa_compare.MODULE, runs=[str(folder)], prices=PRICES)
    with opened(browser, folder / "comparison.html") as page:
        assert text(page, "h1") == "B (target_cpu=60) is the cheapest that meets the objective"
        a, b, c = (page.locator(".point.main", has_text=name).bounding_box() for name in "ABC")
        assert a["x"] == b["x"] < c["x"]
        assert a["y"] < b["y"] < c["y"]


def test_failed_checks_come_first_with_each_runs_own_reason(browser, tmp_path):
    series(tmp_path / "s", [10, None, None])
    keep(tmp_path / "s/gap", cycle(10, *gap("target", 15, 22)))
    call(hpa_compare.MODULE, runs=[str(tmp_path / "s")], thresholds=[{"figure": "decision_s", "max": 20}])
    with opened(browser, tmp_path / "s/comparison.html") as page:
        first = page.locator("#verdict p").first.inner_text()
        assert "\u201cHPA decides\u201d in stage 2 is missing. In 2 of 4 runs, the autoscaler did not scale up" in first
        assert "in 1 of 4 runs, the watch of the scale target was disconnected" in first
