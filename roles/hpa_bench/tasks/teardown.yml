---
- name: Remove what a cancelled run left
  scalebench.kube._step: {name: tear_down}
  vars: {ansible_become: true, ansible_become_user: root} # Only a local cluster makes use of it.
