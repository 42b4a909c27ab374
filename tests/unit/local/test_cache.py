import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import DeadlineError, HostError
from ansible_collections.scalebench.kube.plugins.module_utils._local.cache import fill
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task


def test_an_interrupted_entry_is_built_again_from_nothing_and_a_finished_one_never(tmp_path):
    def interrupted(path):
        (path / "bin").mkdir()
        (path / "bin/half").touch()
        raise KeyboardInterrupt

    seen, waiter = [], Waiter(Task(), 30)
    with pytest.raises(KeyboardInterrupt):
        fill(tmp_path / "entry", interrupted, waiter)
    for _ in range(2):
        fill(tmp_path / "entry", lambda path: seen.append(list(path.iterdir())), waiter)
    assert seen == [[]]


def test_an_entry_that_another_call_is_building_is_not_touched(tmp_path):
    (tmp_path / "half").touch()
    with Waiter(Task(), 30).lock(tmp_path, "nobody"), pytest.raises(DeadlineError, match="another installation"):
        fill(tmp_path, lambda path: None, Waiter(Task(), 0.2))
    assert (tmp_path / "half").exists()


def test_a_program_that_fails_is_quoted_and_one_that_hangs_is_ended():
    with pytest.raises(HostError, match="The step failed with status 3:\nno space"):
        Waiter(Task(), 30).run("the step", ["sh", "-c", "echo no space >&2; exit 3"])
    with pytest.raises(DeadlineError, match="the step"):
        Waiter(Task(), 0.2).run("the step", ["sleep", "600"])
