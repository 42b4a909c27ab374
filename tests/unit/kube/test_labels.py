import re

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.labels import (
    DNS_LABEL,
    DNS_SUBDOMAIN,
    check_labels,
    meets,
)


def test_labels_become_text():
    longest = {f"{'p' * 253}/{'k' * 63}": "v" * 63}
    given = {"example.com/on": True, 7: 3, "A_b.c-d": None, **longest}
    assert check_labels(given, "labels") == {"example.com/on": "true", "7": "3", "A_b.c-d": "", **longest}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *((key, "v") for key in ("", "a b", "-a", "a/", "/a", "a/b/c", "Example.com/a", ".a/b", "é", "a\n")),
        ("k" * 64, "v"),
        (f"{'p' * 254}/k", "v"),
        *(("k", value) for value in ("a/b", "a-", "a,b", "v" * 64, ["v"])),
    ],
)
def test_a_bad_label_is_named(key, value):
    with pytest.raises(InputError, match=re.escape(f"node_labels has {key}={value}, which is not a valid label.")):
        check_labels({key: value}, "node_labels")


@pytest.mark.parametrize(
    ("name", "label", "subdomain"),
    [
        ("web-1", True, True),
        ("a" * 63, True, True),
        ("a" * 64, False, True),
        ("a.b", False, True),
        ("a" * 253, False, True),
        *((name, False, False) for name in ("", "Web", "web-", "a_b", "a" * 254)),
    ],
)
def test_names(name, label, subdomain):
    assert [bool(re.fullmatch(form, name)) for form in (DNS_LABEL, DNS_SUBDOMAIN)] == [label, subdomain]


@pytest.mark.parametrize(
    ("requirement", "expected"),
    [
        ({"operator": "In", "values": ["a", "b"]}, [True, False, False]),
        ({"operator": "NotIn", "values": ["a", "b"]}, [False, True, True]),
        ({"operator": "Exists"}, [True, True, False]),
        ({"operator": "DoesNotExist"}, [False, False, True]),
    ],
)
def test_a_requirement(requirement, expected):
    assert [meets(labels, {"key": "k", **requirement}) for labels in ({"k": "a"}, {"k": ""}, {})] == expected
