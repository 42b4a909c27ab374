from tools.reference import FOLDER, pages


def test_the_reference_is_current():
    made, stored = pages(), {path.name: path.read_text() for path in FOLDER.iterdir()}
    stale = sorted(name for name in made.keys() | stored.keys() if made.get(name) != stored.get(name))
    assert stale == [], "Renew it: .venv/bin/python -m tools.reference"
