"""What needs no cluster."""

import json

import pytest

from tests.install.conftest import WAYS
from tests.support.awx import Pod
from tests.support.large_series import check_large_series
from tests.support.playbook import ROOT

CORES = [("wheel", "oldest"), ("tarball", "newest")]
# The others make environments of their own, and need the internet for that.
SANITY = """
    action-plugin-docs compile empty-init ignores line-endings no-assert no-get-exception no-illegal-filenames
    no-smart-quotes replace-urlopen shebang symlinks use-argspec-type-path use-compat-six
"""


@pytest.mark.parametrize(("way", "core"), [*WAYS, ("kubernetes-only", "newest")])
def test_ansible_finds_every_module_and_role(install, way, core):
    site = install(way, core)
    modules = sorted(f"scalebench.kube.{path.stem}" for path in (ROOT / "plugins/modules").glob("*.py"))
    roles = sorted(f"scalebench.kube.{path.name}" for path in (ROOT / "roles").iterdir())
    for kind, names in (("module", modules), ("role", roles)):
        output = site.run("ansible-doc", "--json", "-t", kind, *names)
        assert sorted(json.loads(output[output.index("{") :])) == names  # Warnings may come first.
    assert "hpa_bench_max_replicas" in site.run("ansible-doc", "-t", "role", "scalebench.kube.hpa_bench")
    assert "scalebench.kube" in site.run("ansible-galaxy", "collection", "list")


@pytest.mark.parametrize(("way", "core"), CORES)
def test_sanity(install, source, way, core):
    site = install(way, core)
    version = site.run("python", "-c", "import sysconfig; print(sysconfig.get_python_version())").strip()
    tests = [f"--test={name}" for name in SANITY.split()]
    assert site.run("ansible-test", "sanity", "--local", "--python", version, *tests, cwd=source).count("Running") == 14


@pytest.mark.parametrize(("way", "core", "runs"), [(*CORES[0], 12), (*CORES[1], 200)])
def test_no_event_of_a_large_series_is_too_large(install, tmp_path, way, core, runs):
    job = check_large_series(Pod(tmp_path, programs=install(way, core).programs), runs, timeout=1800)
    print(f"The largest event has {max(len(json.dumps(each)) for each in job.events)} characters.")
