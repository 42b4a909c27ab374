"""A path names the same file under `async` and `become` as without."""

import json
import os
import shutil

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._options import PATHS_OR_CONTENT
from ansible_collections.scalebench.kube.plugins.module_utils._origin import (
    enter_controllers_directory,
    origin_variables,
)

from tests.support.collection import copy_collection
from tests.support.playbook import run

MODULE = """
import os
from pathlib import Path
from ..module_utils._ansible import Module
from ..module_utils._kube.options import CONNECTION_SPEC

def run(params, task):
    paths = [params["file"], *params["files"], params["pools"][0]["file"], params["default"], params["ca_cert"]]
    paths += [*params["kubeconfig"].split(":"), os.environ["KUBECONFIG"], "of-the-code"]
    return {"paths": [str(Path(path).expanduser().absolute()) for path in paths], "home": os.environ["HOME"]}

MODULE = Module(
    {
        "file": {"type": "path"},
        "files": {"type": "list", "elements": "path"},
        "pools": {"type": "list", "elements": "dict", "options": {"file": {"type": "path"}}},
        "default": {"type": "path", "default": "~/default"},
        **CONNECTION_SPEC,
    },
    run,
)
if __name__ == "__main__":
    MODULE.main()
"""
ACTION = """
from ..modules.paths import MODULE
from ..plugin_utils._action import ControllerAction

class ActionModule(ControllerAction):
    module = MODULE
"""
ARGS = {"file": "a", "files": ["b", "~/c"], "pools": [{"file": "d"}], "ssl_ca_cert": "e", "kubeconfig": "f:~/g"}
WAYS = [
    pytest.param({}, id="in the controller"),
    pytest.param({"async": 60, "poll": 1}, id="async"),
    # A login shell also starts in its user's home.
    pytest.param(
        {"become": True, "become_method": "su", "become_flags": "-l"},
        id="become",
        marks=pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("su"), reason="Needs root and su."),
    ),
]


def play(tmp_path, task, env):
    """Run the task from tmp_path/work, with the playbook and the home elsewhere. Returns its result."""
    for folder in ("work", "playbooks", "home"):
        (tmp_path / folder).mkdir(exist_ok=True)
    variables = {
        "ansible_python_interpreter": "{{ ansible_playbook_python }}",
        "ansible_remote_tmp": str(tmp_path / "tmp"),
        "ansible_async_dir": str(tmp_path / "async"),
    }
    store = {"copy": {"content": "{{ result | to_json }}", "dest": str(tmp_path / "result.json")}}
    tasks = [task | {"register": "result", "ignore_errors": True}, store]
    playbook = tmp_path / "playbooks/play.yml"
    playbook.write_text(yaml.dump([{"hosts": "localhost", "gather_facts": False, "vars": variables, "tasks": tasks}]))
    env = env | {"HOME": str(tmp_path / "home"), "ANSIBLE_BECOME_ALLOW_SAME_USER": "true"}
    code, output = run(playbook, cwd=tmp_path / "work", env=env)
    assert code == 0, output
    return json.loads((tmp_path / "result.json").read_text())


@pytest.mark.parametrize("way", WAYS)
def test_every_kind_of_path(tmp_path, way):
    plugins, env = copy_collection(tmp_path)
    (plugins / "modules/paths.py").write_text(MODULE)
    (plugins / "action/paths.py").write_text(ACTION)
    result = play(tmp_path, {"scalebench.kube.paths": ARGS, "environment": {"KUBECONFIG": "h"}, **way}, env)
    expected = "work/a work/b home/c work/d home/default work/e work/f home/g work/h work/of-the-code"
    assert result.get("paths") == [str(tmp_path / path) for path in expected.split()], result
    assert (result["home"] == str(tmp_path / "home")) == ("become" not in way)


@pytest.mark.parametrize("way", WAYS)
def test_a_real_module_reads_the_kubeconfig_of_the_working_directory(tmp_path, way):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/config").write_text("clusters: []\nusers: [}\n")
    result = play(tmp_path, {"scalebench.kube.gpu_wait": {"kubeconfig": "config", "timeout": "1m"}, **way}, {})
    assert "is not valid YAML at line 2." in result["msg"]


@pytest.mark.parametrize(
    ("option", "relative", "absolute"),
    [
        ({"type": "path"}, "a", "/a"),
        ({"type": "list", "elements": "path"}, ["/a", "b"], None),
        (PATHS_OR_CONTENT, "/a:b", {"clusters": []}),
    ],
)
def test_who_cannot_enter_the_directory_may_use_only_absolute_paths(tmp_path, monkeypatch, option, relative, absolute):
    (tmp_path / "gone").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path / "gone")
        variables = origin_variables()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "gone").rmdir()
    enter_controllers_directory({"src": option}, {"src": absolute})
    with pytest.raises(InputError, match=r"src has a relative path, but .* cannot enter the working directory .*gone"):
        enter_controllers_directory({"src": option}, {"src": relative})
