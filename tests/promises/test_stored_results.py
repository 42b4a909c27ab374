"""Results that a release stored open whole.

Each run of a release was measured on the local cluster by that release. Beside its record lie the summary that it
wrote, and `samples.json` with the number of its samples by name and unit. Only the folders' paths were edited.
"""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare, hpa_report

from tests.support.modules import call

RELEASES = Path(__file__).parent / "releases"
RUNS = sorted(path.parent for path in RELEASES.rglob("record.ndjson"))
SERIES = sorted(path.parent for path in RELEASES.rglob("comparison.json"))
# Sentences may be reworded, and folders move.
WORDING = ("reasons", "invalid_reasons", "text", "message", "notes", "title", "label", "run_dir")


def named(path):
    return str(path.relative_to(RELEASES))


def differences(old, new, path=""):
    """Where `new` lacks or contradicts something of `old`. It may hold more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{path}.{key} is gone"
            elif key not in WORDING:
                yield from differences(value, new[key], f"{path}.{key}")
            elif isinstance(value, dict | list) and len(new[key]) < len(value):
                yield f"{path}.{key} has fewer entries"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif old != new:
        yield f"{path} was {old!r}, and is {new!r}"


@pytest.mark.parametrize("run", RUNS, ids=named)
def test_a_stored_run_gives_the_same_figures_and_samples(run, tmp_path):
    shutil.copy(run / "record.ndjson", tmp_path)
    result = call(hpa_report.MODULE, run_dir=str(tmp_path), collapse_labels=False)

    old, new = json.loads((run / "summary.json").read_text()), result["summary"]
    kinds = {finding["kind"] for finding in old["findings"]}  # A later release may notice more.
    assert list(differences(old, new | {"findings": [each for each in new["findings"] if each["kind"] in kinds]})) == []
    samples = [json.loads(line) for line in (tmp_path / "perfkitbenchmarker_results.json").read_text().splitlines()]
    stored = json.loads((run / "samples.json").read_text())
    counts = Counter(f"{sample['metric']} [{sample['unit']}]" for sample in samples)
    assert list(differences(stored["counts"], counts)) == []
    assert set(stored["metadata"]) <= {key for sample in samples for key in sample["metadata"]}
    assert result["summary"]["run_id"] in (tmp_path / "report.html").read_text()
    assert (tmp_path / "record.ndjson").read_bytes() == (run / "record.ndjson").read_bytes()


@pytest.mark.parametrize("series", SERIES, ids=named)
def test_a_stored_series_compares_as_it_did(series, tmp_path):
    stored = json.loads((series / "comparison.json").read_text())
    thresholds = [{"figure": "pod_seconds", "max": 500}]
    found = call(hpa_compare.MODULE, runs=[str(series)], dest=str(tmp_path), thresholds=thresholds)["comparison"]

    def by_figure(comparison):
        return comparison | {"figures": {f"{each['figure']} {each['stage']}": each for each in comparison["figures"]}}

    assert list(differences(by_figure(stored), by_figure(found))) == []


def test_a_changed_figure_is_noticed():
    old = {"steps": [{"decision_s": 1, "reasons": {"seen_s": "a"}}], "valid": True}
    new = {"steps": [{"decision_s": 2, "reasons": {}, "more": 1}]}
    assert list(differences(old, new)) == [
        ".steps[0].decision_s was 1, and is 2",
        ".steps[0].reasons has fewer entries",
        ".valid is gone",
    ]
