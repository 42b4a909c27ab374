from tests.support.playbook import ROOT, run

NOTE = """
- name: Note the node
  ansible.builtin.debug:
    msg: "WORK {{ inventory_hostname }} {{ rolling_drain_node }} {{ rolling_drain_result.pods | length }}"
  failed_when: inventory_hostname == broken | default('')
"""
UNANSWERED = {f"rolling_drain_{name}": "" for name in ("hosts", "node_selectors", "serial", "ready_timeout")}


def roll(scene, cwd, *args, **variables):
    (cwd / "work.yml").write_text(NOTE)
    (cwd / "hosts").write_text(f"[pool]\none rolling_drain_node={scene.node}\n{scene.second}\n")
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


def test_a_limit_narrows_the_nodes_that_were_named(scene, tmp_path):
    code, work, output = roll(scene, tmp_path, "--limit", "one", rolling_drain_nodes=[scene.node, scene.second])
    assert (code, work) == (0, [["one", scene.node, "0"]]), output


def test_it_stops_at_a_node_whose_tasks_fail_and_leaves_that_cordoned(scene, tmp_path):
    code, work, output = roll(scene, tmp_path, rolling_drain_hosts="pool", broken="one")
    assert (code, work, scene.cordoned()) == (2, [["one", scene.node, "0"]], [scene.node]), output
