---
- name: Start two nodes, with a workload on the first
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the cluster
      scalebench.kube.local_cluster:
        name: molecule-drain
        nodes: 2
      become: "{{ lookup('ansible.builtin.pipe', 'id -u') != '0' }}"
      register: cluster

    - name: Keep pods off the second node
      scalebench.kube.drain:
        nodes: [node-2]
        state: cordon

    - name: Start three pods, of which one may be missing
      scalebench.kube.manifest:
        namespace: default
        wait: true
        definition:
          - apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: web}
            spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 3
              selector: {matchLabels: {app: web}}
              template:
                metadata: {labels: {app: web}}
                spec:
                  containers:
                    - name: main
                      image: "{{ cluster.workload_image }}"
                      command: [python3, -c, "import signal as s; s.signal(s.SIGTERM, lambda *_: 0); s.pause()"]

    - name: Open the second node
      scalebench.kube.drain:
        nodes: [node-2]
        state: uncordon
