---
- name: Look for a cluster of that name
  scalebench.kube.gke_cluster_info:
    project: "{{ cluster_project }}"
    location: "{{ cluster_location }}"
    name: "{{ _cluster_name }}"
  module_defaults:
    scalebench.kube.gke_cluster_info: "{{ cluster_google_credentials }}"
  become: false
  register: _cluster_found

- name: Refuse somebody else's cluster
  ansible.builtin.fail:
    msg: >-
      The cluster {{ _cluster_name }} already exists, and no run of this owner created it.
      Choose another name, or use it with the provider existing.
  when:
    - _cluster_found.exists
    - _cluster_found.labels['scalebench-cluster'] | default(none) != _cluster_name
      or _cluster_found.labels['scalebench-owner'] | default(none) != cluster_owner

# Before the create, since one that fails can leave a cluster.
- name: Note whose the cluster is
  ansible.builtin.set_fact:
    cluster_created: "{{ run == _cluster_labels['scalebench-run'] }}"
    _cluster_run: "{{ run }}"
  vars:
    stays: "{{ _cluster_found.exists and _cluster_found.status != 'STOPPING' }}"
    run: "{{ _cluster_found.labels['scalebench-run'] | default('') if stays else _cluster_labels['scalebench-run'] }}"

- name: Create the cluster
  scalebench.kube.gke_cluster:
    project: "{{ cluster_project }}"
    location: "{{ cluster_location }}"
    name: "{{ _cluster_name }}"
    autopilot: "{{ cluster_provider == 'autopilot' }}"
    labels: "{{ cluster_gke_options.labels | default({}, true) | combine(_cluster_labels, {'scalebench-run': _cluster_run}) }}"
    kubeconfig: "{{ cluster_kubeconfig or lookup('ansible.builtin.config', 'DEFAULT_LOCAL_TMP') ~ '/kubeconfig' }}"
  module_defaults:
    scalebench.kube.gke_cluster: "{{ cluster_gke_options | combine(cluster_google_credentials) }}"
  become: false
  register: _cluster_google

- name: Use the cluster
  when: not ansible_check_mode
  block:
    - name: Point to the cluster
      ansible.builtin.set_fact:
        cluster_connection:
          kubeconfig: "{{ _cluster_google.kubeconfig }}"
          context: "{{ _cluster_google.context }}"
          use_environment: false
        cluster_python_image: python:3.12-slim
        cluster_metadata: "{{ _cluster_google.sample_metadata }}"
        cluster_lifecycle: "{{ [time] if _cluster_google.created else [] }}"
      vars:
        time: {resource: ContainerCluster, phase: create, seconds: "{{ _cluster_google.create_seconds }}"}

    - name: Note the pools that have GPUs
      ansible.builtin.set_fact:
        cluster_gpus: "{{ cluster_gpus + [{'resource': 'nvidia.com/gpu', 'node_selectors': {'cloud.google.com/gke-nodepool': item}}] }}"
      loop: "{{ _cluster_google.node_pools | selectattr('accelerator') | map(attribute='name') }}"
      when: cluster_provider == 'gke'

    # An Autopilot cluster without a workload may have no node for DNS to run on. The baseline's wait then covers it.
    - name: Wait for the cluster's DNS
      scalebench.kube.job_wait:
        kubeconfig: "{{ cluster_connection.kubeconfig }}"
        context: "{{ cluster_connection.context }}"
        use_environment: false
        api_version: apps/v1
        kind: Deployment
        namespace: kube-system
        name: kube-dns
        success:
          - condition: Available
        timeout: "{{ cluster_dns_timeout | default(120 if cluster_provider == 'autopilot' else 600, true) }}"
      become: false
      register: _cluster_dns
      failed_when: _cluster_dns is failed and (cluster_provider == 'gke' or _cluster_dns.job | default(none) is none)

    - name: Note when the cluster was ready
      ansible.builtin.set_fact:
        cluster_lifecycle: "{{ cluster_lifecycle + [time] }}"
      vars:
        time: {resource: ContainerCluster, phase: ready, seconds: "{{ _cluster_google.ready_seconds + _cluster_dns.elapsed }}"}
      when: _cluster_google.created and _cluster_dns.job.outcome == 'succeeded'
