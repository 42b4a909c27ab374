import pytest
from ansible_collections.scalebench.kube.plugins.modules import hpa_compare

from tests.support.modules import call


@pytest.fixture
def compare(tmp_path):
    return lambda *runs, **more: call(hpa_compare.MODULE, runs=list(map(str, runs)), dest=str(tmp_path / "out"), **more)
