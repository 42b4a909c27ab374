import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output import answer_words
from ansible_collections.scalebench.kube.plugins.module_utils._bench.output.tune_files import write_answer
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.tuning import CHANGE, PATCH, PROVEN, answer, trial, tuning

FIRST = trial({}, 1000)
CUT_SHORT = trial({}, 800, lower_bounds=["money_per_month"])
NO_FIT = {"reason": "A database limits it.", "helpful_change": None}
CASES = [
    (answer(PROVEN, tuning()), "proven", "Change 2 settings to save 35%", "350.00 EUR a month"),
    (answer([FIRST, PROVEN[1], trial({}, 600)], tuning()), "proven", "20%, which may be noise", "costs overlap"),
    (answer([CUT_SHORT, PROVEN[1]], tuning()), "proven", "save a predicted 30%", "not known in full"),
    (answer([trial({}, 500, 9), PROVEN[1]], tuning()), "proven", "at 28% more cost", "current settings 0 of 1 did"),
    (answer([FIRST], tuning(), may_change=False), "unproven", "a predicted 30%", "allow_hpa_changes=true"),
    (answer([FIRST, trial(CHANGE, 1, problem="Starved.")], tuning()), "unproven", "a predicted 30%", "Starved."),
    (answer([*PROVEN[:3], trial(CHANGE, 660, 4)], tuning()), "missed", "Do not rely", "1 of 2 real runs met"),
    (answer([FIRST, trial(CHANGE, 1001)], tuning()), "no_saving", "saved nothing", "What was tried"),
    (answer([FIRST, FIRST], tuning({})), "keep", "Keep the current", "2 of 2 real runs met"),
    (answer([FIRST], tuning(None)), "unreachable", "No HPA settings", "Keep 6 pods at rest."),
    (answer([FIRST], None, no_fit=NO_FIT), "no_fit", "does not fit", "A database limits it."),
]


@pytest.mark.parametrize(("found", "outcome", "headline", "detail"), CASES, ids=[case[1] for case in CASES])
def test_the_answer_says_what_the_real_runs_showed(tmp_path, found, outcome, headline, detail):
    (tmp_path / "hpa-patch.yaml").write_text("of an earlier search")
    write_answer(found, tmp_path, Task())
    assert found["outcome"] == outcome
    assert headline in answer_words.headline(found)
    assert detail in "\n".join(answer_words.sentences(found))
    assert headline in (tmp_path / "tune.html").read_text()
    patches = [yaml.safe_load(path.read_text()) for path in tmp_path.glob("*.yaml")]
    assert patches == ([PATCH] if outcome in ("proven", "unproven") else [])
