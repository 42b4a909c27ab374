import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.documents import objects_in

TEXT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  day: 2026-01-02\n  word: é\n"
OBJECT = {
    "apiVersion": "v1",
    "kind": "ConfigMap",
    "metadata": {"name": "a"},
    "data": {"day": "2026-01-02", "word": "é"},
}
BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n" for old, new in zip("abcdefghij", "bcdefghijk", strict=True)
)


@pytest.mark.parametrize(
    "definition",
    [
        OBJECT,
        [[OBJECT], None],
        TEXT,
        f"---\n# nothing\n---\n{TEXT}---\n",
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        {"apiVersion": "v1", "kind": "List", "items": [OBJECT]},
    ],
)
def test_every_form_gives_the_same_object(definition):
    assert objects_in(definition, "x") == [OBJECT]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("# only a comment", "holds no Kubernetes object"),
        ("shop.yml", "a plain value"),
        (TEXT.replace("name: a", "name: 1"), "must be text"),
        (TEXT.replace("kind: ConfigMap\n", ""), "Object 1 in x has no kind"),
        (TEXT + TEXT, "line 8: apiVersion is given twice"),
        (TEXT + "  key: 'hunter2\n", "not valid YAML"),
        (TEXT + "  key: !hunter2\n", "line 8: .* starts with ! in quotes"),
        (TEXT + "  key: !hunter2 more\n", "starts with ! in quotes"),
        (TEXT + "  key: !!int hunter2\n", "does not fit"),
        (TEXT + "  key: !hunter2!x\n", "not valid YAML"),
        (TEXT + "  key: *hunter2\n", "alias has no anchor"),
        (TEXT + "  key: {{ hunter2 }}\n", "render it first"),
        pytest.param("[" * 5000, "nested too deeply|nesting depth", id="deep"),
        (TEXT.encode("cp1252"), "not UTF-8"),
        pytest.param(BOMB, "limit of 2,000,000 values", id="aliases"),
        pytest.param("#" * (17 << 20), "limit of 16 MiB", id="large"),
    ],
)
def test_bad_input_is_named_and_not_quoted(definition, message):
    with pytest.raises(InputError, match=message) as raised:
        objects_in(definition, "x")
    assert "hunter2" not in str(raised.value)
