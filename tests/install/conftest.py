"""Each way of installing, in a virtual environment of its own. Only `pytest tests/install` runs these.

OLDEST_PYTHON and NEWEST_PYTHON name the interpreters. With INSTALL_DIR the environments are kept there.
"""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from tests.support.playbook import ROOT

_PRODUCT = ("galaxy.yml", "meta", "playbooks", "plugins", "pyproject.toml", "requirements.txt", "roles")
_OLDEST = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["requires_ansible"].removeprefix(">=")
CORES = {
    "oldest": (os.environ.get("OLDEST_PYTHON", "python3.11"), f"ansible-core=={_OLDEST}"),
    "newest": (os.environ.get("NEWEST_PYTHON", "python3.13"), "ansible-core"),
}


WAYS = [("wheel", "oldest"), ("pip-git", "newest"), ("tarball", "newest"), ("galaxy-git", "oldest")]


def execute(*command, cwd, env=None):
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, cwd=cwd, env=env, timeout=900, **options)
    assert done.returncode == 0, done.stdout[-8000:]
    return done.stdout


@dataclass
class Site:
    """A virtual environment, and a home that has never seen the checkout."""

    directory: Path

    @property
    def programs(self):
        return self.directory / "venv/bin"

    def run(self, program, *args, cwd=None):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHON"))}
        env |= {"PATH": f"{self.programs}:{env['PATH']}", "ANSIBLE_HOME": str(self.directory / "ansible")}
        return execute(self.programs / program, *args, cwd=cwd or self.directory, env=env)

    def pip(self, *args):
        self.run("pip", "install", "--quiet", "--no-compile", *args)

    def galaxy(self, source):
        self.run("ansible-galaxy", "collection", "install", "--force", source)
        return self.directory / "ansible/collections/ansible_collections/scalebench/kube"


@pytest.fixture(scope="package")
def source(tmp_path_factory):
    """A git repository with the working tree as it is now, and the packages in dist/."""
    top = tmp_path_factory.mktemp("source") / "ansible_collections/scalebench/kube"
    for name in execute("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).strip("\0").split("\0"):
        if os.path.lexists(ROOT / name) and name != ".venv":
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, top / name, follow_symlinks=False)
    execute("git", "init", "-q", cwd=top)
    execute("git", "add", "-A", cwd=top)
    execute("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Snapshot", cwd=top)
    return top


@pytest.fixture(scope="package")
def install(source, tmp_path_factory):
    top = Path(os.environ.get("INSTALL_DIR") or tmp_path_factory.mktemp("sites")).absolute()
    product = execute("git", "ls-tree", "HEAD", *_PRODUCT, cwd=source)

    def site_for(way, core):
        site, (python, ansible) = Site(top / f"{way}-{core}"), CORES[core]
        stamp = site.directory / "installed"
        if stamp.exists() and stamp.read_text() == product:
            return site
        if not (site.programs / "ansible").exists():
            execute(python, "-m", "venv", site.directory / "venv", cwd=source)
            site.pip(ansible, *(["ansible-runner"] if way in ("wheel", "tarball") else []))
        if way in ("wheel", "pip-git"):
            site.run("pip", "uninstall", "--yes", "scalebench-kube")
        if way == "wheel":
            site.run("pip", "wheel", "--no-deps", "-w", source / "dist", source)
            site.pip(*source.glob("dist/*.whl"))
        elif way == "pip-git":
            site.pip(f"git+file://{source}")
        elif way == "galaxy-git":
            site.pip("-r", site.galaxy(f"git+file://{source}") / "requirements.txt")
        else:
            site.run("ansible-galaxy", "collection", "build", "--force", "--output-path", "dist", cwd=source)
            collection = site.galaxy(*source.glob("dist/*.tar.gz"))
            site.pip(*(["kubernetes"] if way == "kubernetes-only" else ["-r", collection / "requirements.txt"]))
        stamp.write_text(product)
        return site

    return site_for
