"""The declared lines are those that real runs write, and that the docs describe."""

import json
from pathlib import Path
from typing import get_args

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.lines import RecordLine

ROOT = Path(__file__).parents[4]
RECORDS = sorted((ROOT / "tests/promises/releases").rglob("record.ndjson"))
DECLARED = {get_args(kind.__annotations__["type"])[0]: kind for kind in get_args(RecordLine)}


@pytest.mark.parametrize("record", RECORDS, ids=lambda path: path.parent.name)
def test_a_real_record_has_the_declared_keys(record):
    for text in record.read_text().splitlines():
        line = json.loads(text)
        kind = DECLARED[line["type"]]
        assert kind.__required_keys__ <= line.keys() <= kind.__annotations__.keys(), line


def test_the_docs_name_every_type_of_line():
    docs = (ROOT / "docs/results.md").read_text() + (ROOT / "docs/load.md").read_text()
    assert [name for name in DECLARED if f"`{name}`" not in docs] == []
