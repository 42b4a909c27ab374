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
