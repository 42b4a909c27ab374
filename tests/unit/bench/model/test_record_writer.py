import resource
from contextlib import contextmanager

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record, RecordWriter
from ansible_collections.scalebench.kube.plugins.module_utils._errors import HostError


@contextmanager
def files_of_at_most(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_record_opens_although_the_disk_was_full_for_a_moment(tmp_path):
    header = {"type": "run", "at": 0, "format": 1}
    with pytest.raises(HostError, match="Cannot write the record"), files_of_at_most(10):
        RecordWriter(tmp_path, new=True).write(header)
    record = RecordWriter(tmp_path, new=True)
    record.write(header)
    with pytest.raises(HostError), files_of_at_most(60):
        record.write({"type": "load", "at": 1, "pods": "x" * 100})
    record.write({"type": "end", "at": 2, "error": "full"})
    assert Record.read(tmp_path).last("end")["error"] == "full"
