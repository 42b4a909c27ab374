---
- name: Provide or remove the cluster, and set the facts even if that fails
  block:
    - name: Make the cluster {{ cluster_state }}
      scalebench.kube._step: {name: manage_cluster}
      vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
      register: _cluster_result

  always:
    - name: Set the cluster's facts
      ansible.builtin.set_fact:
        cluster_connection: "{{ _cluster_result.cluster.connection | default({}) }}"
        cluster_created: "{{ _cluster_result.cluster.created | default(false) }}"
        cluster_python_image: "{{ _cluster_result.cluster.python_image | default('docker.io/library/python:3.12-slim') }}"
        cluster_metadata: "{{ _cluster_result.cluster.metadata | default({}) }}"
        cluster_lifecycle: "{{ _cluster_result.cluster.lifecycle | default([]) }}"
        cluster_gpus: "{{ _cluster_result.cluster.gpus | default([]) }}"
      no_log: true # A kubeconfig may be given as a dictionary, with its keys.
