import re

import pytest

from tests.support.playbook import FAILING_BECOME, ROOT, run, run_tasks

NOTE = """
- name: Note the node
  ansible.builtin.debug:
    msg: "WORK {{ inventory_hostname }} {{ rolling_drain_node }} {{ rolling_drain_result.pods | length }}"
  failed_when: inventory_hostname == broken | default('')
"""
UNANSWERED = {f"rolling_drain_{name}": "" for name in ("hosts", "node_selectors", "serial", "ready_timeout")}


def roll(scene, cwd, *args, tasks=NOTE, host_vars="", **variables):
    (cwd / "work.yml").write_text(tasks)
    (cwd / "hosts").write_text(f"[pool]\none rolling_drain_node={scene.node}\n{scene.second}\n{host_vars}")
    variables |= {"rolling_drain_tasks": "work.yml", "rolling_drain_options": {"kubeconfig": scene.kubeconfig}}
    code, output = run(ROOT / "rolling_drain.yml", "-i", "hosts", *args, cwd=cwd, variables=variables)
    return code, [line.split()[2:] for line in output.splitlines() if line.startswith("    msg: WORK")], output


def test_each_node_is_drained_worked_on_and_uncordoned(scene, tmp_path):
    scene.app("web", 2)
    scene.settle(2)
    scene.kubelet.targets = [scene.spare]
    code, work, output = roll(scene, tmp_path, rolling_drain_nodes=f"{scene.node}, {scene.second}", **UNANSWERED)
    assert (code, work) == (0, [["one", scene.node, "2"], [scene.second, scene.second, "0"]]), output
    assert scene.cordoned() == []
    assert re.findall(r"\d of \d nodes done", output) == ["2 of 2 nodes done"]
    assert re.search(rf"{scene.node}: uncordoned after \d+ s, pods removed: 2", output)


def test_a_limit_narrows_the_nodes_that_were_named(scene, tmp_path):
    code, work, output = roll(scene, tmp_path, "--limit", "one", rolling_drain_nodes=[scene.node, scene.second])
    assert (code, work) == (0, [["one", scene.node, "0"]]), output


def test_it_stops_at_a_node_whose_tasks_fail_and_leaves_that_cordoned(scene, tmp_path):
    code, work, output = roll(scene, tmp_path, rolling_drain_hosts="pool", broken="one")
    assert (code, work, scene.cordoned()) == (2, [["one", scene.node, "0"]], [scene.node]), output
    for line in (
        "0 of 2 nodes",
        f"{scene.node}: stopped after its drain, STILL CORDONED",
        f"{scene.second}: not started",
    ):
        assert line in output


def test_a_failure_in_a_batch_of_two_stops_both_and_the_next_batch(scene, tmp_path):
    nodes = [scene.node, scene.second, scene.spare]
    code, _, output = roll(scene, tmp_path, rolling_drain_nodes=nodes, rolling_drain_serial=2, broken="one")
    assert (code, scene.cordoned()) == (2, nodes[:2]), output
    assert (output.count("STILL CORDONED"), output.count(f"{scene.spare}: not started")) == (2, 1), output


def test_foreign_variables_have_no_effect(scene, tmp_path):
    foreign = {"ways": "both", "renamed": ["elsewhere"], "item": "other"}
    code, work, output = roll(scene, tmp_path, rolling_drain_nodes=[scene.node], **foreign)
    assert (code, work) == (0, [["one", scene.node, "0"]]), output
    assert "WARNING" not in output


def test_become_in_the_inventory_applies_only_to_the_users_tasks(scene, tmp_path):
    tasks = NOTE + "- ansible.builtin.assert: {that: ansible_become | bool}\n"
    code, work, output = roll(scene, tmp_path, tasks=tasks, host_vars=FAILING_BECOME, rolling_drain_nodes=[scene.node])
    assert (code, work, scene.cordoned()) == (0, [["one", scene.node, "0"]], []), output


def test_the_entry_point_find_ignores_become_in_a_users_own_play(scene, tmp_path):
    (tmp_path / "hosts").write_text(FAILING_BECOME)
    play = """
tasks:
  - ansible.builtin.import_role: {name: scalebench.kube.rolling_drain, tasks_from: find}
  - ansible.builtin.assert: {that: groups.rolling_drain_found == rolling_drain_nodes}
"""
    variables = {"rolling_drain_nodes": [scene.node], "rolling_drain_options": {"kubeconfig": scene.kubeconfig}}
    code, output = run_tasks(play, "-i", "hosts", cwd=tmp_path, variables=variables)
    assert code == 0, output


def test_a_node_that_is_not_ready_in_time_stays_cordoned(scene, tmp_path):
    scene.client.once(
        "PATCH",
        f"/api/v1/nodes/{scene.node}/status",
        body={"status": {"conditions": [{"type": "Ready", "status": "False"}]}},
        content_type="application/merge-patch+json",
    )
    code, _, output = roll(scene, tmp_path, rolling_drain_hosts="one", rolling_drain_ready_timeout="0m 2s")
    assert (code, scene.cordoned()) == (2, [scene.node]), output
    assert f"Waited 2 s for the node {scene.node} to be Ready" in " ".join(output.split())


@pytest.mark.parametrize("timeout", ["soon", "-1"])
def test_a_wrong_ready_timeout_fails_before_the_drain(scene, tmp_path, timeout):
    code, work, output = roll(scene, tmp_path, rolling_drain_hosts="one", rolling_drain_ready_timeout=timeout)
    assert (code, work, scene.cordoned()) == (2, [], []), output
    assert "rolling_drain_ready_timeout must be" in " ".join(output.split())
