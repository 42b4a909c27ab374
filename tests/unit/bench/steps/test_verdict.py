"""verdict.json and summary.md, from stored runs."""

import json
from contextlib import suppress
from dataclasses import asdict

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import markdown
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps import results, verdict
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._errors import ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report
from markdown_it import MarkdownIt

from tests.support.modules import call
from tests.support.plans import Play
from tests.support.records import target
from tests.support.series import cycle, keep

KILLED = [line for line in cycle() if line["at"] < 1040]
SCALED_BY_HAND = target(70, 5) | {"scaled_by": "kubectl"}
REFUSED_POD = target(70, 2) | {"failure": "exceeded quota: small"}


class Ended(Play):
    """A benchmark whose runs have left these records."""

    def __init__(self, top, *records, **settings):
        super().__init__(provider="existing", results_dir=str(top), run_id="r", repeats=len(records), **settings)
        plan = make_plan(self)
        self.top, self.steps = top, {"plan": {"plan": asdict(plan)}}
        self.context = Context(self, Task(), {})
        for run, lines in zip(plan.runs, records, strict=True):
            keep(top / run.run_dir, lines)

    def registered(self, name):
        return self.steps.get(name.removeprefix("_hpa_bench_"))

    def call(self, module, options):
        if module == "hpa_upload":
            self.at_the_upload = self.stored("r")["verdict"]
            return {"url": "gs://kept/r/", "table": None}
        given = {name: value for name, value in options.items() if value is not None}
        result = call({"hpa_report": hpa_report, "hpa_compare": hpa_compare}[module].MODULE, **given)
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def stored(self, folder=""):
        return json.loads((self.top / folder / "verdict.json").read_text())

    def finish(self, **steps):
        self.steps |= steps
        for name, step in (("report", results.report), ("comparison", results.compare), ("upload", results.upload)):
            self.steps.setdefault(name, step(self.context))
        with suppress(ScalebenchError):
            verdict.verdict(self.context)
        assert self.stored() == self.stored("r")
        return self.stored(), (self.top / "summary.md").read_text()


FAILED = {"failed": True, "msg": "It broke."}
LIMIT = [{"figure": "decision_s", "max": 15}]


@pytest.mark.parametrize(
    ("records", "steps", "expected", "in_the_summary"),
    [
        ([cycle(10)], {}, "passed", "| PASSED |"),
        ([cycle(20)], {}, "regressed", "| FAILED |"),
        ([cycle(20), KILLED], {}, "invalid", "is invalid"),
        ([KILLED], {"failure": FAILED}, "error", "It broke."),
        ([KILLED], {"failure": FAILED | {"guard_tripped": True}}, "invalid", "It broke."),
        ([cycle(20)], {"failure": {"msg": "It broke."}}, "error", "It broke."),
        ([cycle(10, SCALED_BY_HAND)], {}, "invalid", "kubectl, not the HPA, set the replicas"),
        ([cycle(10), cycle(20, SCALED_BY_HAND)], {}, "invalid", "r-2 was disturbed"),
        ([cycle(10, REFUSED_POD)], {}, "passed", "exceeded quota"),
        ([cycle(10)], {"cleanup": FAILED}, "error", "It broke."),
        ([cycle(20)], {"upload": FAILED}, "regressed", "| FAILED |"),
    ],
)
def test_the_first_problem_decides(tmp_path, records, steps, expected, in_the_summary):
    found, summary = Ended(tmp_path, *records, thresholds=LIMIT).finish(**steps)
    assert (found["verdict"], found["run_dir"]) == (expected, str(tmp_path / "r"))
    assert bool(found["reasons"]) == (expected != "passed")
    assert summary.startswith(f"## Autoscaling benchmark: {expected}\n")
    assert in_the_summary in summary


def test_making_the_report_again_keeps_the_verdict_and_the_checks(tmp_path):
    _, summary = Ended(tmp_path, cycle(20), thresholds=LIMIT).finish()
    assert not call(hpa_report.MODULE, run_dir=str(tmp_path / "r"))["changed"]
    assert (tmp_path / "r/summary.md").read_text() == summary


def test_without_thresholds_a_disturbed_run_passes_and_says_so(tmp_path):
    found, summary = Ended(tmp_path, cycle(10, SCALED_BY_HAND)).finish()
    assert found["verdict"] == "passed"
    assert "but the run was disturbed" in summary


def test_the_summary_has_the_figures_beside_the_baselines(tmp_path):
    baseline = keep(tmp_path / "main", cycle(10))
    _, summary = Ended(tmp_path / "results", cycle(20), baseline=str(baseline)).finish()
    assert "(baseline)" in summary
    assert "| HPA decides | 10 s | 20 s" in summary.replace("\N{NO-BREAK SPACE}", " ").replace(".0 s", " s")


def test_a_run_that_was_never_made_does_not_pass(tmp_path):
    ended = Ended(tmp_path, cycle(10), cycle(10))
    (tmp_path / "r/r-2/record.ndjson").unlink()
    found, _ = ended.finish()
    assert (found["verdict"], found["reasons"]) == ("error", ["Only 1 of 2 runs have a record. See above."])


def test_the_verdict_is_there_for_the_upload(tmp_path):
    ended = Ended(tmp_path, cycle(20), thresholds=LIMIT, bucket="gs://kept")
    ended.finish()
    assert ended.at_the_upload == "regressed"


def test_a_benchmark_that_has_not_ended_leaves_no_earlier_verdict(tmp_path):
    ended = Ended(tmp_path, cycle(10))
    assert ended.finish()[0]["verdict"] == "passed"
    verdict.note_start(ended.context, ended.context.settings.results)
    assert [ended.stored(folder)["verdict"] for folder in ("", "r")] == ["error", "error"]


@pytest.mark.parametrize(
    "text",
    ["a | b", "<img src=x>", "[a](http://b.example)", "`a` *b* _c_ ~~d~~", "1. one", "- a", "# a", "a\\", "&lt;"],
)
def test_a_users_text_stays_text(text):
    blocks = [markdown.bullets([text]), markdown.table(("Name",), [(text,)])]
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.document(blocks))
    inline = [[(each.type, each.content) for each in token.children] for token in tokens if token.type == "inline"]
    assert inline == [[("text", text)], [("text", "Name")], [("text", text)]]


def test_no_one_is_mentioned_and_no_code_block_ends_early():
    assert "@team" not in markdown.text("ask @team")
    (fence,) = MarkdownIt().parse(markdown.code_block("a\n```\n# b"))
    assert fence.content == "a\n```\n# b\n"
