---
- name: Provide or remove the cluster, and set the facts even if that fails
  block:
    - name: Make the cluster {{ cluster_state }}
      scalebench.kube._step: {name: manage_cluster}
      vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
      register: _cluster_result

  always:
    - name: Set the cluster's facts
      ansible.builtin.import_tasks: facts.yml
      vars:
        _cluster_facts: "{{ _cluster_result.cluster | default({}) }}"
