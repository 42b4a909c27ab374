from tools import declarations
from tools.reference import FOLDER, pages


def test_what_is_made_from_the_settings_is_current():
    stale = [path.name for path, text in declarations.files().items() if path.read_text() != text]
    assert stale == [], "Renew it: .venv/bin/python -m tools.reference"


def test_the_reference_is_current():
    made, stored = pages(), {path.name: path.read_text() for path in FOLDER.iterdir()}
    stale = sorted(name for name in made.keys() | stored.keys() if made.get(name) != stored.get(name))
    assert stale == [], "Renew it: .venv/bin/python -m tools.reference"
