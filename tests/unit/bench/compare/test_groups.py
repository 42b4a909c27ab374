import json

from tests.support.comparisons import cells, outcomes
from tests.support.series import cycle, keep, series


def test_a_sweep_is_grouped_by_its_settings_and_an_invalid_run_is_left_out(tmp_path, compare):
    for cpu, decisions in ((50, [10, 11, 12, 13]), (70, [20, 21, 22, 27]), (90, [9, 12, 14, None])):
        series(tmp_path / "s", decisions, target_cpu=cpu, variant={"target_cpu": cpu})
    keep(tmp_path / "s/killed", [each for each in cycle(1, target_cpu=50.0) if each["type"] != "end"])
    (tmp_path / "s/empty").mkdir()
    (tmp_path / "s/empty/record.ndjson").touch()
    result = compare(tmp_path / "s", tmp_path / "s/50-1")
    made = result["comparison"]
    assert "failed" not in result
    assert [(g["label"], len(g["runs"])) for g in made["groups"]] == [(f"target_cpu={n}", 4) for n in (50, 70, 90)]
    assert made["settings"] == {"target_cpu": {"A": 50, "B": 70, "C": 90}}
    assert [run["run_dir"].rpartition("/")[2] for run in made["left_out"]] == ["empty", "killed"]
    a, b, c = cells(result).values()
    assert (a["median"], a["low"], a["high"], a["confidence"], a["difference"]) == (11.5, 10, 13, 0.875, None)
    assert (b["difference"]["verdict"], b["difference"]["change"]) == ("higher", 10)
    assert (c["median"], c["high"], c["nulls"], c["difference"]["verdict"]) == (13, None, 1, "too_few_runs")
    assert "did not scale up" in c["reasons"][0]
    table = "\n".join(result["table"])
    assert "21.5 s [20 to 27] +87% (higher)" in table
    assert "Left out s-killed: The run was stopped before its end." in table
    assert json.loads((tmp_path / "out/comparison.json").read_text()) == made


def test_what_changed_under_equal_settings_parts_the_groups_unless_it_is_ignored(tmp_path, compare):
    keep(tmp_path / "s/1", cycle(metadata={"build": 1}))
    keep(tmp_path / "s/2", cycle(metadata={"build": 2}))
    edited = cycle(metadata={"build": 2})
    next(each for each in edited if "containers" in each)["containers"][0]["image"] = "fib:2"
    keep(tmp_path / "s/3", edited)
    made = compare(tmp_path / "s")["comparison"]
    assert (len(made["groups"]), list(made["settings"])) == (3, ["metadata.build", "containers.web.image"])
    assert "too few runs to tell B from A or C from A" in made["notes"][0]
    made = compare(tmp_path / "s", ignore_settings=["metadata"])["comparison"]
    assert [group["label"] for group in made["groups"]] == [f"containers.web.image=fib:{n}" for n in (1, 2)]


def test_runs_are_judged_again_by_the_objective_given(tmp_path, compare):
    keep(tmp_path / "s/1", cycle(slow=range(12, 20)))
    keep(tmp_path / "s/2", cycle(slow=range(12, 20), objective_latency_ms=1000))
    apart = compare(tmp_path / "s")
    assert [cell["median"] for cell in cells(apart, "outside_objective_s", None).values()] == [8, 0]
    assert any("objective is not the same" in note for note in apart["comparison"]["notes"])
    together = compare(tmp_path / "s", objective_latency_ms=800)
    assert cells(together, "outside_objective_s", None)["A"]["values"] == [8, 8]


def test_each_group_of_a_sweep_meets_its_counterpart_in_the_baseline(tmp_path, compare):
    for name, cpu, decision in (("old", 50, 10), ("old", 70, 20), ("new", 50, 15), ("new", 70, 20), ("new", 90, 5)):
        series(tmp_path / name, [decision], target_cpu=cpu, variant={"target_cpu": cpu})
    limits = [{"figure": "decision_s", "max_increase": 1}]
    result = compare(tmp_path / "new", baseline=str(tmp_path / "old"), thresholds=limits)
    assert [group["compared_with"] for group in result["comparison"]["groups"]] == [None, None, "A", "B", None]
    assert outcomes(result) == ["failed", "passed", "failed"]


def test_a_record_without_the_settings_of_the_generator_has_their_defaults(tmp_path, compare):
    stated = series(tmp_path / "b", [11], load_from="controller", load_workers=1, load_hosts=None)
    assert len(compare(series(tmp_path / "a", [10]), stated)["comparison"]["groups"]) == 1
