"""What each output says first: under a curve, without pods' names, and in a disturbed run."""

from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report

from tests.support.comparisons import outcomes
from tests.support.curves import RAMP, curve_record
from tests.support.modules import call
from tests.support.records import T, line, pod, target
from tests.support.series import cycle, keep

BY_HAND = target(70, 5) | {"scaled_by": "<b>kubectl"}
KILLED = pod(40, "old", ready=True, oom_killed={"web": "now"})


def outputs(folder, lines):
    """The module's result, and the console's, the Markdown's and the page's text."""
    result = call(hpa_report.MODULE, run_dir=str(keep(folder, lines)))
    markdown, page = (
        (folder / name).read_text().replace("\N{NO-BREAK SPACE}", " ") for name in ("summary.md", "report.html")
    )
    return result, "\n".join(result["table"]), markdown, page.partition("<footer>")[0]


def compared(tmp_path, runs, **more):
    return call(hpa_compare.MODULE, runs=[str(runs)], dest=str(tmp_path / "out"), **more)


def main_figures(result):
    return {row["figure"] for row in result["comparison"]["figures"] if row["main"]}


def test_a_curve_of_short_stages_is_headlined_by_its_worst_and_not_by_its_points(tmp_path):
    stages = [{"duration": 3, "rate": 5.75 + 1.5 * index} for index in range(40)]
    result, *texts = outputs(tmp_path / "s/1", curve_record(stages, slow=range(50, 57)))
    for text in texts:
        assert "Worst breach" in text and "from 50 s to 57 s" in text and "Slowest scale-up" in text
        assert "did not scale up" not in text and "HPA decides" not in text
    assert len(result["table"]) < 30
    assert 'id="scalings"' in texts[2]
    samples = [row["metric"] for row in result["samples"]]
    assert (samples.count("scalebench_scaling/lag_s"), samples.count("scalebench_overall/worst_breach_s")) == (4, 1)
    main = main_figures(compared(tmp_path, tmp_path / "s"))
    assert {"worst_breach_s", "slowest_scaling_s"} <= main and "decision_s" not in main


def test_thresholds_hold_a_curve_by_its_headline(tmp_path):
    keep(tmp_path / "s/1", curve_record(RAMP, slow=range(50, 57)))
    limits = {"worst_breach_s": "5s", "slowest_scaling_s": "1m", "decision_s": 60}
    result = compared(
        tmp_path, tmp_path / "s", thresholds=[{"figure": key, "max": most} for key, most in limits.items()]
    )
    assert outcomes(result) == ["failed", "passed", "failed"]
    assert "under a curve, limit longest_lag_s" in result["msg"]


def test_clean_steps_keep_their_headline(tmp_path):
    _, *texts = outputs(tmp_path / "s/1", cycle())
    assert all("New pod answers" in text and "Slowest scale-up |" not in text for text in texts)
    assert 'class="verdict good"' in texts[2]
    assert "slowest_scaling_s" not in main_figures(compared(tmp_path, tmp_path / "s"))


def test_without_pod_names_the_first_ready_pod_stands_in_for_the_first_answer(tmp_path):
    lines = [each | {"first_answers": {}} if each["type"] == "load" else each for each in cycle()]
    _, console, markdown, _ = outputs(tmp_path / "s/1", lines)
    assert "| First pod Ready | 14 s |" in markdown and "| none |" not in markdown
    assert "do not name their pod" not in console
    assert "was Ready in 14.0 s" in console
    main = main_figures(compared(tmp_path, tmp_path / "s"))
    assert "first_ready_s" in main and "first_served_s" not in main


def test_a_disturbed_run_is_named_and_its_banner_is_not_green(tmp_path):
    told = line("hpa", 20.1, uid="h", metrics=[], conditions={}, desired=2)
    _, *texts = outputs(tmp_path / "s/1", cycle(10, told, BY_HAND))
    assert all("disturbed" in text and "not the HPA, set the replicas from 2 to 5" in text for text in texts)
    assert 'class="verdict warn"' in texts[2] and "<b>kubectl" not in texts[2]
    assert f"M{BY_HAND['at'] - T},0L" in (tmp_path / "s/1/report.html").read_text()


def test_disturbed_runs_are_not_pooled_with_clean_ones(tmp_path):
    for folder in ("s", "base"):
        for number, more in enumerate(([KILLED], [], [])):
            keep(tmp_path / folder / str(number), cycle(10, *more))
    result = compared(tmp_path, tmp_path / "s", thresholds=[{"figure": "decision_s", "max": 60}])
    groups = [
        (len(each["runs"]), each["interference"], each["compared_with"]) for each in result["comparison"]["groups"]
    ]
    assert groups == [(2, None, None), (1, "oom_killed", "A")]
    page = (tmp_path / "out/comparison.html").read_text()
    assert 'class="verdict warn"' in page and "Every threshold is met, with 1 disturbed run" in page

    against = compared(tmp_path, tmp_path / "s", baseline=str(tmp_path / "base"))["comparison"]
    assert [each["compared_with"] for each in against["groups"]] == [None, None, "A", "A"]
    pooled = compared(tmp_path, tmp_path / "s", ignore_settings=["interference"])["comparison"]
    assert [len(each["runs"]) for each in pooled["groups"]] == [3]
