import subprocess
import sys

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.lock import lock
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

from tests.support.disruption import eventually


@pytest.mark.skipif(sys.platform != "linux", reason="Locks need Linux.")
def test_a_lock_lasts_as_long_as_its_playbook(tmp_path):
    cluster = {f"the local cluster {tmp_path}": "choose another cluster"}
    folder_a, folder_b = ({f"the folder {tmp_path}/{name}": "choose another folder"} for name in "ab")
    first, second = folder_a | cluster, folder_b | cluster

    def refusal(wanted, playbook):
        try:
            lock(wanted, playbook.pid)
        except InputError as error:
            return str(error)
        return None

    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as one,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other,
    ):
        assert refusal(first, one) is refusal(first, one) is None
        assert "using the local cluster" in refusal(second, other)
        assert f"using the folder {tmp_path}/a" in refusal(folder_a, other)
        assert refusal(folder_b, other) is None
        one.kill()
        one.wait()
        eventually(lambda: refusal(first, other) is None)
