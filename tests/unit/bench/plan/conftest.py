from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("app.yml", "locustfile.py", "results/taken/record.ndjson"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
