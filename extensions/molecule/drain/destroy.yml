---
- name: Remove the cluster
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the cluster
      scalebench.kube.local_cluster:
        name: molecule-drain
        state: absent
      become: "{{ lookup('ansible.builtin.pipe', 'id -u') != '0' }}"
