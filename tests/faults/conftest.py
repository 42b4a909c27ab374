import os
import signal
import sys

import pytest

from tests.integration.conftest import api, client, namespace, plane  # noqa: F401


@pytest.fixture(autouse=True, scope="package")
def needs_root():
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("The faults need Linux and root: sudo .venv/bin/pytest tests/faults")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a time limit leaves no cluster.
    yield
    signal.signal(signal.SIGTERM, before)
