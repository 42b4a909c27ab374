import os
import sys

import pytest


@pytest.fixture(autouse=True, scope="module")
def needs_root():
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("The local cluster needs Linux and root: sudo .venv/bin/pytest tests/cluster")
