---
- name: Check the cluster with kubectl
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Find kubectl
      scalebench.kube.local_cluster:
        name: molecule-drain
        nodes: 2
      check_mode: true
      become: "{{ lookup('ansible.builtin.pipe', 'id -u') != '0' }}"
      register: cluster

    - name: Read the nodes, the pods and the events
      ansible.builtin.command:
        argv: ["{{ cluster.kubectl }}", "--kubeconfig={{ cluster.kubeconfig }}", get, "nodes,pods,events", -ojson]
      changed_when: false
      register: listing

    - name: The pods went there and back, and both nodes are open
      vars:
        found: "{{ (listing.stdout | from_json)['items'] }}"
        pods: "{{ found | selectattr('kind', 'eq', 'Pod') }}"
      ansible.builtin.assert:
        that:
          - pods | map(attribute='spec.nodeName') == ['node-1'] * 3
          - pods | map(attribute='status.containerStatuses.0.ready') == [true] * 3
          - found | selectattr('kind', 'eq', 'Node') | selectattr('spec.unschedulable', 'defined') == []
          - found | selectattr('kind', 'eq', 'Event') | selectattr('reason', 'eq', 'Evicted') | length == 6
