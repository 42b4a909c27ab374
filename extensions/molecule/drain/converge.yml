---
- name: Drain the first node
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Drain it, until the replacements are Ready
      scalebench.kube.drain:
        nodes: [node-1]
        wait_for_replacements: true
        timeout: 120
      register: drained

    - name: Every pod was evicted, and two of them had to wait for the budget
      ansible.builtin.assert:
        that:
          - "drained.summary == {'evicted': 3}"
          - drained.pods | selectattr('blocked_seconds', 'gt', 0) | length >= 2
          - drained.nodes[0].drained
      tags: [molecule-idempotence-notest]
