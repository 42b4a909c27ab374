"""A playbook written against a release keeps working: the public surface only grows."""

import json
import re
from pathlib import Path

import pytest

from tests.promises.surface import surface

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
# A type that takes all that the other did.
WIDER = {("int", "float"), ("int", "raw"), ("float", "raw"), ("str", "raw")}


def breaks(before, now):
    for name, old in before.items():
        if name not in now:
            yield f"{name} is gone"
        else:
            yield from (f"{name}: {change}" for change in _narrowed(old, now[name]))
    for name, option in now.items():
        parent = re.sub(r"( option |\.)\w+$", "", name)
        if option.get("required") and parent in before and not before.get(name, {}).get("required"):
            yield f"{name} is now required"


def _narrowed(old, new):
    if old.get("type") != new.get("type") and (old.get("type"), new.get("type")) not in WIDER:
        yield "type changed"
    for key in ("elements", "returns"):
        if old.get(key) != new.get(key):
            yield f"{key} changed"
    if "default" in old and old["default"] != new.get("default"):
        yield "default changed"
    if not set(old.get("aliases", ())) <= set(new.get("aliases", ())):
        yield "an alias is gone"
    if "choices" in new and not ("choices" in old and set(old["choices"]) <= set(new["choices"])):
        yield "a choice is gone"


@pytest.fixture(scope="module")
def now():
    return surface()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_nothing_released_is_gone_or_narrower(release, now):
    assert list(breaks(json.loads((release / "surface.json").read_text()), now)) == []


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"m option a": None}, "m option a is gone"),
        ({"m option a": {"type": "int", "default": 1}}, "m option a: type changed"),
        ({"m option a": {"type": "raw", "default": 2}}, "m option a: default changed"),
        ({"m option a": {"type": "float", "default": 1, "choices": [1]}}, "m option a: a choice is gone"),
        ({"m option b": {"required": True}}, "m option b is now required"),
        ({"m option b": {}, "n": {}, "n option c": {"required": True}}, None),
    ],
)
def test_a_break_is_noticed_and_growth_is_not(change, found):
    before = {"m": {}, "m option a": {"type": "float", "default": 1}}
    now = {name: facts for name, facts in (before | change).items() if facts is not None}
    assert list(breaks(before, now)) == ([found] if found else [])
