"""The wheel and the collection's tarball hold the product, and nothing else of the checkout."""

import email
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from tests.support.playbook import ROOT

INSIDE = "ansible_collections/scalebench/kube/"
VERSION = yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
REQUIREMENTS = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
PRODUCT = {"requirements.txt": (ROOT / "requirements.txt").read_bytes()} | {
    str(path.relative_to(ROOT)): path.read_bytes()
    for folder in ("meta", "playbooks", "plugins", "rbac", "roles")
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
}


def tool(name, *args, cwd=ROOT):
    command = [Path(sys.executable).with_name(name), *args]
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def collections(tmp_path_factory):
    """A folder of collections with the unpacked tarball."""
    directory = tmp_path_factory.mktemp("galaxy")
    tool("ansible-galaxy", "collection", "build", "--output-path", directory)
    with tarfile.open(directory / f"scalebench-kube-{VERSION}.tar.gz") as tarball:
        tarball.extractall(directory / INSIDE, filter="data")
    return directory


def test_a_wheel_built_from_the_sdist_is_whole(tmp_path):
    tool("hatchling", "build", "-t", "sdist", "-d", tmp_path)
    with tarfile.open(tmp_path / f"scalebench_kube-{VERSION}.tar.gz") as sdist:
        sdist.extractall(tmp_path, filter="data")
    tool("hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=tmp_path / f"scalebench_kube-{VERSION}")
    with zipfile.ZipFile(tmp_path / f"scalebench_kube-{VERSION}-py3-none-any.whl") as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    metadata = email.message_from_bytes(files[f"scalebench_kube-{VERSION}.dist-info/METADATA"])
    content = {name.removeprefix(INSIDE): data for name, data in files.items() if ".dist-info/" not in name}
    assert content == PRODUCT | {"galaxy.yml": (ROOT / "galaxy.yml").read_bytes()}
    assert all(name.startswith((INSIDE, f"scalebench_kube-{VERSION}.dist-info/")) for name in files)

    ansible = "ansible-core" + yaml.safe_load(PRODUCT["meta/runtime.yml"])["requires_ansible"]
    assert set(map(Requirement, metadata.get_all("Requires-Dist"))) == set(map(Requirement, [ansible, *REQUIREMENTS]))


def test_the_tarball_is_whole(collections):
    top = collections / INSIDE
    assert {name: (top / name).read_bytes() for name in PRODUCT} == PRODUCT
    others = {path.name for path in top.iterdir()} - {name.partition("/")[0] for name in PRODUCT}
    assert others == {"FILES.json", "MANIFEST.json", "LICENSE", "README.md", "docs"}


def test_ansible_builder_takes_our_definition(tmp_path):
    tool("ansible-builder", "create", "--context", tmp_path, "--output-filename", "Containerfile")
    assert "/usr/bin/python3.12" in (tmp_path / "Containerfile").read_text()
    assert (tmp_path / "_build/requirements.txt").read_bytes() == PRODUCT["requirements.txt"]


def test_ansible_builder_finds_the_requirements_of_the_installed_collection(collections):
    found = yaml.safe_load(tool("ansible-builder", "introspect", collections))["python"]
    # It leaves PyYAML to ansible-core.
    assert [line.partition("  #")[0] for line in found] == [line for line in REQUIREMENTS if "PyYAML" not in line]
