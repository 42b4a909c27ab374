"""The roles in a play whose host is not the controller."""

import os

import pytest
import yaml

from tests.support.playbook import run
from tests.support.ssh_host import ssh_host

PLAY = """
- hosts: east
  gather_facts: false
  vars: {cluster_name: nowhere, cluster_state: absent}
  tasks:
    - ansible.builtin.import_role: {name: scalebench.kube.cluster}
    - ansible.builtin.import_role: {name: scalebench.kube.hpa_bench}
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="The host's namespaces need root.")
def test_the_role_cluster_works_on_the_plays_host_and_the_benchmark_refuses_it(tmp_path_factory, tmp_path):
    (tmp_path / "play.yml").write_text(PLAY)
    with ssh_host(tmp_path_factory.mktemp("ssh")) as host:
        (tmp_path / "hosts.yml").write_text(yaml.safe_dump({"all": {"hosts": {"east": host.variables}}}))
        code, output = run("play.yml", "-i", "hosts.yml", "--check", "-vvv", cwd=tmp_path)
    of_the_cluster, _, of_the_benchmark = output.partition("Read the settings]")
    assert "AnsiballZ_local_cluster.py" in of_the_cluster.partition("SSH: EXEC")[2], output
    assert (code, "The role hpa_bench runs on localhost" in of_the_benchmark) == (2, True), output
