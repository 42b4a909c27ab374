"""Aliases make a small file huge."""

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.manifest_yaml import manifest_documents
from ansible_collections.scalebench.kube.plugins.module_utils._yaml import documents

TEXT = f"a: &a {'x' * 500_000}\n"
KEYS = "a: &a {" + ", ".join(f"k{number}: 1" for number in range(2000)) + "}\n"


@pytest.mark.parametrize("read", [manifest_documents, documents])
@pytest.mark.parametrize(
    ("content", "refusal"),
    [
        (TEXT + f"b: [{'*a,' * 1000}]", "With its aliases written out, web.yml is larger than the limit of 16 MiB"),
        (TEXT + f"b: [{'{*a : 1},' * 1000}]", "With its aliases written out"),
        (KEYS + f"b: {{<<: [{'*a,' * 5000}]}}", "more than the limit of 2,000,000 values"),
    ],
    ids=["values", "keys", "merges"],
)
def test_a_file_that_its_aliases_make_huge_is_refused(read, content, refusal):
    with pytest.raises(InputError, match=refusal):
        read(content, "web.yml")


def test_a_few_aliases_of_a_long_text_are_read():
    assert len(manifest_documents(TEXT + "b: [*a, *a]", "web.yml")[0]["b"]) == 2
