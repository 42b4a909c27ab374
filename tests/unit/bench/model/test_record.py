import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "does not begin"),
        ('{"type": "run", "at": 1, "format": 2}\n', "format 2"),
        ('{"type": "run", "at": 1, "format": 1}\nnonsense\n{"type": "end", "at": 2}\n', "Line 2"),
    ],
)
def test_what_is_no_record_is_refused(tmp_path, content, message):
    (tmp_path / "record.ndjson").write_text(content)
    with pytest.raises(InputError, match=message):
        Record.read(tmp_path)
