"""A copy of the collection that a test may add a plugin to, or break."""

import shutil

from tests.support.playbook import ROOT


def copy_collection(directory):
    """The copy's plugins folder, and the environment in which Ansible finds it."""
    top = directory / "copy/ansible_collections/scalebench/kube"
    for folder in ("meta", "plugins"):
        shutil.copytree(ROOT / folder, top / folder, ignore=shutil.ignore_patterns("__pycache__"))
    return top / "plugins", {"ANSIBLE_COLLECTIONS_PATH": str(directory / "copy")}
