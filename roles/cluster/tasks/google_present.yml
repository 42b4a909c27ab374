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
    cluster_created: "{{ not stays }}"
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
    kubeconfig: "{{ cluster_kubeconfig or '~/.kube/scalebench' }}"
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
        cluster_metadata: "{{ _cluster_google.sample_metadata | combine(without_load if 'load' in all else {}) }}"
        cluster_lifecycle: "{{ [time] if _cluster_google.created and time.seconds is not none else [] }}"
      vars:
        all: "{{ _cluster_google.node_pools | map(attribute='name') }}"
        pools: "{{ all | reject('eq', 'load') }}"
        without_load: {container_cluster_nodepools: "{{ pools | join(',') }}", container_cluster_num_nodepools: "{{ pools | length }}"}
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
      failed_when: _cluster_dns is failed and cluster_provider == 'gke'

    - name: Note when the cluster was ready
      ansible.builtin.set_fact:
        cluster_lifecycle: "{{ cluster_lifecycle + [time] }}"
      vars:
        time: {resource: ContainerCluster, phase: ready, seconds: "{{ _cluster_google.ready_seconds + _cluster_dns.elapsed }}"}
      when: cluster_lifecycle != [] and _cluster_dns.job.outcome | default('') == 'succeeded'

    # Apart from the cluster, whose times and metadata it is no part of.
    - name: Add the pool that sends the load
      scalebench.kube.gke_node_pool:
        project: "{{ cluster_project }}"
        location: "{{ _cluster_google.location }}"
        cluster: "{{ _cluster_name }}"
        name: load
        machine_type: e2-standard-4
        num_nodes: "{{ (cluster_load_workers | int + 2) // 3 }}"
        node_locations: "{{ _cluster_google.node_pools[0].locations | sort | batch(1) | first }}"
        node_labels: {scalebench.io/load: "true"}
        node_taints: [scalebench.io/load=true:NoSchedule]
        labels: "{{ _cluster_labels | combine({'scalebench-run': _cluster_run}) }}"
        service_account: "{{ cluster_gke_options.service_account | default(omit) }}"
        scopes: "{{ cluster_gke_options.scopes | default(omit) }}"
        enable_autoupgrade: "{{ cluster_gke_options.enable_autoupgrade | default(omit) }}"
      module_defaults:
        scalebench.kube.gke_node_pool: "{{ cluster_google_credentials }}"
      become: false
      when: cluster_provider == 'gke' and cluster_load_workers | int > 0
