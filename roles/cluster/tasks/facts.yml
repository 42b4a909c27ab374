---
- name: Set the cluster's facts
  ansible.builtin.set_fact:
    cluster_connection: "{{ _cluster_facts.connection | default({}) }}"
    cluster_created: "{{ _cluster_facts.created | default(false) }}"
    cluster_python_image: "{{ _cluster_facts.python_image | default('docker.io/library/python:3.12-slim') }}"
    cluster_metadata: "{{ _cluster_facts.metadata | default({}) }}"
    cluster_lifecycle: "{{ _cluster_facts.lifecycle | default([]) }}"
    cluster_gpus: "{{ _cluster_facts.gpus | default([]) }}"
  no_log: true # A kubeconfig may be given as a dictionary, with its keys.
