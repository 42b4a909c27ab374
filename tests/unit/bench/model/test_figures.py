"""The catalogue, the summary and the docs agree."""

import re

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.summary import summarise
from ansible_collections.scalebench.kube.plugins.module_utils._bench.analysis.timeline import Timeline
from ansible_collections.scalebench.kube.plugins.module_utils._bench.compare.readings import readings
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import figures
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.objective import Criteria
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.reasons import Code
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import samples

from tests.support.analysis import ANSWERS, CYCLE, SLOW, life
from tests.support.at_zero import WOKEN, at_zero, backlog
from tests.support.new_nodes import arrives, asked, pulled
from tests.support.playbook import ROOT
from tests.support.records import line, pod, run

DOCS = (ROOT / "docs/figures.md").read_text()
DRAIN = [
    line("stage", 90, number=4, rate=1),
    line("disruption", 90, stage=4, action="drain", node="n1", pods=["old"]),
    pod(90.5, "old", node="n1", terminating=True),
    line("disruption_end", 91, stage=4, error=None),
    *life("spare", 90.6, 91, 91.5, 92),
]
NEW_NODE = [pod(20.7, "b", trouble="Unschedulable"), asked(22, "b"), *arrives("n2", 25, 29, 88), *pulled("b", 31, 32)]
ON_NEW_NODE = [each | {"node": "n2"} if each.get("name") == "b" and "node" in each else each for each in CYCLE]
# A run in which every figure has a value somewhere.
WHOLE = run(*ON_NEW_NODE, *DRAIN, *NEW_NODE, special=ANSWERS | dict.fromkeys((12, 13, 91), SLOW))
STREAMED = {"sent": 1, "ok": 1, "failed": 0, "latency": {"9": 1}, "first_chunk": {"2": 1}, "between_chunks": {"7": 1}}
WHOLE = [each | {"endpoints": {"chat": STREAMED}} if each["type"] == "load" else each for each in WHOLE]
CONTAINERS = [{"name": "web", "resources": {"requests": {"cpu": "200m", "memory": "1Gi"}}}]
WHOLE = [each | {"containers": CONTAINERS} if "containers" in each else each for each in WHOLE]
WHOLE.insert(-1, line("tail", 100.5, wanted=1, pods=1, nodes=1))
WHOLE[0]["settings"]["prices"] = {"core_hour": 1}
FROM_ZERO = at_zero(*WOKEN, *map(backlog, range(70)))
FROM_ZERO[0]["settings"]["objective_metric_limit"] = 100
OF_FROM_ZERO = (figures.COLD_START, figures.METRIC)
HEADINGS = {
    "## Cold starts": figures.COLD_START,
    "## The scaling metric": figures.METRIC,
    "## The whole run": figures.RUN,
    "## Steps": figures.STEP,
    "## Phases": figures.PHASE,
    "## Scalings": figures.SCALING,
    "## Pods": figures.POD,
    "## New nodes": figures.NODE,
    "## Disruptions": figures.DISRUPTION,
    "## Endpoints": figures.ENDPOINT,
}
# Numbers in the summary that describe a part, and are no figures.
FACTS = {
    figures.RUN: {
        *("format", "duration_s", "requests.late", "requests.unsent"),
        *("replicas.start", "replicas.end", "nodes.start", "nodes.end"),
        *("objective.latency_ms", "objective.percentile", "objective.error_rate", "objective.window"),
        *("cost.prices.core_hour", "worst_breach.from_s", "worst_breach.to_s"),
    },
    figures.STEP: {"stage", "at_s", "end_s", "replicas_before", "replicas_after", "late_recovery_s"},
    figures.SCALING: {
        *("at_s", "replicas_before", "replicas_after"),
        *(".".join(phase.path) for phase in figures.of(figures.PHASE)),
    },
    figures.POD: {"stage", "created_s", "unfinished.seconds"},
    figures.NODE: {"unschedulable_at_s", "registered_at_s", "gone_at_s"},
    figures.ENDPOINT: set(),
    figures.COLD_START: {"stage", "at_s"},
    figures.METRIC: set(),
    figures.DISRUPTION: {"stage", "at_s"},
}


def analysed(lines, **criteria):
    timeline = Timeline(Record(lines))
    return timeline, summarise(timeline, Criteria(**criteria))


def parts(found, scope):
    if scope is figures.COLD_START:
        return found["cold_starts"]
    if scope is figures.METRIC:
        return list(filter(None, [found["scaling_metric"]]))
    if scope is figures.ENDPOINT:
        return list(found["endpoints"].values())
    lists = {figures.STEP: "steps", figures.PHASE: "steps", figures.POD: "pods", figures.DISRUPTION: "disruptions"}
    lists |= {figures.SCALING: "scalings", figures.NODE: "new_nodes"}
    return found[lists[scope]] if scope in lists else [found]


def numbers(part, prefix=""):
    for key, value in part.items():
        if isinstance(value, dict) and key != "endpoints":
            yield from numbers(value, f"{prefix}{key}.")
        elif type(value) in (int, float):
            yield prefix + key


@pytest.mark.parametrize("scope", FACTS, ids=lambda scope: scope.name)
def test_the_summary_has_the_catalogues_figures_and_no_others(scope):
    _, found = analysed(FROM_ZERO if scope in OF_FROM_ZERO else WHOLE, pod_capacity=10)
    declared = figures.of(scope, figures.PHASE) if scope is figures.STEP else figures.of(scope)
    computed = {path for part in parts(found, scope) for path in numbers(part)}
    assert computed - FACTS[scope] == {".".join(figure.path) for figure in declared}


def test_samples_and_comparisons_follow_the_catalogue():
    runs = [analysed(lines, pod_capacity=10) for lines in (WHOLE, FROM_ZERO)]
    kinds = (samples.headline, samples.of_pods, samples.of_nodes)
    made = [sample for each in runs for kind in kinds for sample in kind(*each)]
    assert {(each.metric, each.unit) for each in made if each.metric.startswith("scalebench_")} == {
        ("scalebench_overall/failures", ""),  # One for each cause.
        *((figure.sample_name, figure.unit.in_samples) for figure in figures.CATALOGUE if figure.sample_name),
    }
    compared = {key.figure for _, found in runs for key in readings(found)}
    assert compared == {figure for figure in figures.CATALOGUE if figure.compared}


def test_wherever_a_record_is_cut_a_figure_has_a_value_or_a_reason():
    for lines in (whole[:cut] for whole in (WHOLE, FROM_ZERO) for cut in range(1, len(whole), 2)):
        _, found = analysed(lines)
        for scope in figures.Scope:
            for part in parts(found, scope):
                assert part["reasons"].keys() == part["reason_codes"].keys()
                for figure in figures.of(scope, direction=part.get("direction")):
                    assert figure.value_in(part) is not None or figure.reason_in(part).text


def test_a_key_names_one_figure_of_a_scope_and_always_has_the_same_unit():
    assert len({(figure.scope, figure.key) for figure in figures.CATALOGUE}) == len(figures.CATALOGUE)
    units = {figure.key: figure.unit for figure in figures.CATALOGUE}
    assert [figure.key for figure in figures.CATALOGUE if figure.unit != units[figure.key]] == []


def section(heading):
    return DOCS.partition(f"\n{heading}\n")[2].partition("\n## ")[0]


@pytest.mark.parametrize(("heading", "scope"), HEADINGS.items(), ids=list(HEADINGS))
def test_the_docs_have_a_row_for_each_figure_with_its_unit(heading, scope):
    rows = re.findall(r"^\| `(\w+)`( †)? \| ([\w -]+) \|", section(heading), re.MULTILINE)
    declared = [(figure.key, "" if figure.compared else " †", figure.unit.name) for figure in figures.of(scope)]
    assert sorted(rows) == sorted(declared)


def test_the_docs_have_a_row_for_each_code():
    assert sorted(re.findall(r"^\| `(\w+)` \|", section("## Missing figures"), re.MULTILINE)) == sorted(Code)


@pytest.mark.parametrize(
    ("better", "best_first"), [("lower", [-2, 1, 3]), ("higher", [3, 1, -2]), ("nearer_zero", [1, -2, 3])]
)
def test_the_better_direction_orders_values(better, best_first):
    assert sorted([1, 3, -2], key=figures.Better(better).badness) == best_first
