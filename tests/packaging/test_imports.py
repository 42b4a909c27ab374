import subprocess
import sys

from tests.support.playbook import ROOT

CODE = """
import importlib, pathlib, sys
sys.modules |= dict.fromkeys(("locust", "gevent", "plotly", "scipy", "numpy", "google", "rattler", "pathspec"))
for pattern in sys.argv[1:]:
    for path in sorted(pathlib.Path().glob(pattern)):
        print(importlib.import_module(".".join(path.with_suffix("").parts)).__name__)
"""


def test_what_needs_only_kubernetes_loads_without_the_other_libraries():
    packages = [f"plugins/module_utils/{name}/*.py" for name in ("_kube", "_eviction", "_jobs", "_gpu")]
    command = [sys.executable, "-c", CODE, "plugins/modules/*.py", "plugins/action/*.py", *packages]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "plugins.module_utils._jobs.run" in done.stdout) == (0, True), done.stderr


ONLY_ANSIBLE = """
import importlib, pathlib, sys

class Refuse:
    def find_spec(self, name, path=None, target=None):
        if name.partition(".")[0] not in (*sys.stdlib_module_names, "ansible", "plugins"):
            raise ModuleNotFoundError(name)

sys.modules["google"] = None  # It is looked for, which must not raise.
sys.meta_path.insert(0, Refuse())
for path in sorted(pathlib.Path().glob("plugins/modules/*.py")):
    print(importlib.import_module(".".join(path.with_suffix("").parts)).__name__)
"""


def test_a_module_loads_without_any_library_so_that_it_can_say_which_is_missing():
    done = subprocess.run([sys.executable, "-c", ONLY_ANSIBLE], cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, "plugins.modules.drain" in done.stdout) == (0, True), done.stderr
