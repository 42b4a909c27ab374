import re

import pytest
from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE, BOOLEANS_TRUE
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._values import (
    MILLISECONDS,
    PERCENT,
    PLAIN,
    POSITIVE,
    SECONDS,
    SHARE,
    Range,
    as_boolean,
    as_text,
    boolean,
    number,
    whole_number,
)


@pytest.mark.parametrize(
    ("unit", "given", "expected"),
    [
        (PLAIN, " 1e3 ", 1000),
        (PLAIN, "010", 10),
        (SECONDS, -1, -1),
        (SECONDS, "90", 90),
        (SECONDS, "10 Minutes", 600),
        (SECONDS, "1h 30m15s", 5415),
        (SECONDS, ".5s", 0.5),
        (SECONDS, "100ms", 0.1),
        (MILLISECONDS, 200, 200),
        (MILLISECONDS, "1.5s", 1500),
        (PERCENT, "70%", 70),
        (PERCENT, 70, 70),
        (SHARE, "0.7%", 0.007),
        (SHARE, 0.01, 0.01),
    ],
)
def test_a_number_with_or_without_its_unit(unit, given, expected):
    assert number(given, "x", unit=unit) == expected


@pytest.mark.parametrize(
    ("unit", "given"),
    [
        *((PLAIN, given) for given in (True, None, "", "nan", "inf", "1e999", [1], "1s")),
        *((SECONDS, given) for given in ("s", "1d", "30s 1m", "1m 1m", "1m30", "1:30", "-1s", "70%")),
        (PERCENT, "inf%"),
        (SHARE, "1s"),
    ],
)
def test_what_is_no_number_is_named_and_quoted(unit, given):
    with pytest.raises(InputError, match=re.escape(f"timeout must be {unit.wording}, not {given!r}.")):
        number(given, "timeout", unit=unit)


@pytest.mark.parametrize(
    ("within", "inside", "outside", "words"),
    [
        (POSITIVE, 0.001, 0, "above 0"),
        (Range(1), 1, 0.5, "at least 1"),
        (Range(1, 3600), "1h", "61m", "from 1 to 3600"),
        (Range(0, 1, open_high=True), 0, 1, "from 0 to below 1"),
        (Range(0, 1, open_low=True), 1, 0, "above 0 and at most 1"),
    ],
)
def test_the_ends_of_a_range(within, inside, outside, words):
    assert number(inside, "x", within, SECONDS) in within
    with pytest.raises(InputError, match=f"x must be {words} s, not {outside!r}"):
        number(outside, "x", within, SECONDS)


def test_a_whole_number():
    assert [repr(whole_number(given, "x", unit=SECONDS)) for given in (3.0, "1.5m")] == ["3", "90"]
    with pytest.raises(InputError, match="x must be a whole number"):
        whole_number(2.5, "x")
    with pytest.raises(InputError, match="x must be above 0"):
        whole_number(0, "x", POSITIVE)


def test_booleans_are_spelt_as_in_ansible():
    assert {boolean(given, "x") for given in (*BOOLEANS_TRUE, " Yes ")} == {True}
    assert {boolean(given, "x") for given in (*BOOLEANS_FALSE, "OFF")} == {False}
    assert [as_boolean(given) for given in (2, "", None)] == [None] * 3
    with pytest.raises(InputError, match="wait must be true or false, not 'maybe'"):
        boolean("maybe", "wait")


def test_a_scalar_as_yaml_spells_it():
    assert [as_text(given) for given in (True, False, None, 0, 1.5, "True")] == [
        "true",
        "false",
        "",
        "0",
        "1.5",
        "True",
    ]
