"""What a worker gets must run with nothing but Locust, its dependencies and the standard library."""

import ast
import base64
import io
import subprocess
import sys
import zipfile

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.generator import Generator
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

LOCUST = {"locust", "gevent", "geventhttpclient", "urllib3"}
IMPORT_ALL = """
import importlib, sys
sys.modules |= dict.fromkeys(("yaml", "kubernetes", "ansible"))
sys.path.append(sys.argv[1])
import locust
for name in sys.argv[2:]:
    importlib.import_module(name)
"""


class PoolThatKeepsTheBundle:
    names = ("worker",)

    def start(self, bundle, *others):
        self.bundle = bundle
        return []

    def find_lost(self, timeout):
        return None


@pytest.fixture(scope="module")
def bundle():
    pool = PoolThatKeepsTheBundle()
    with Generator([Stage(1, rate=1)], None, Task(), pool):
        return pool.bundle


def sources_in(bundle):
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(bundle["code"]))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def libraries_imported_by(source):
    """Also inside functions."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            names.add(node.module)
    return {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"_typeshed"}  # That is for mypy.


def test_it_imports_only_locust_and_the_standard_library(bundle):
    assert set().union(*map(libraries_imported_by, sources_in(bundle).values())) == LOCUST
    assert libraries_imported_by(bundle["boot"]) == set()


def test_each_of_its_modules_loads_from_the_archive_alone(bundle, tmp_path):
    (tmp_path / "code.zip").write_bytes(base64.b64decode(bundle["code"]))
    modules = [name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in sources_in(bundle)]
    assert "module_utils._bench.load.engine.worker_main" in modules
    command = [sys.executable, "-B", "-P", "-c", IMPORT_ALL, "code.zip", *modules]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
