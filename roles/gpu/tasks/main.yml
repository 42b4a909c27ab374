---
- name: Install or remove what the GPUs need
  scalebench.kube.gpu_driver:
    state: "{{ _gpu_state }}"
    resource: "{{ _gpu_demand.resource }}"
    node_selectors: "{{ _gpu_demand.node_selectors }}"
    installer: "{{ gpu_installer }}"
    driver_version: "{{ gpu_driver_version | default(omit, true) }}"
    image: "{{ gpu_plugin_image | default(omit, true) }}"
    mig_strategy: "{{ gpu_mig_strategy | default(omit, true) }}"
    runtime_class: "{{ gpu_runtime_class | default(omit, true) }}"
    unrestricted_clocks: "{{ omit if gpu_unrestricted_clocks | default('') in ['', none] else gpu_unrestricted_clocks }}"
    clocks_image: "{{ gpu_clocks_image | default(omit, true) }}"
    definition: "{{ gpu_manifest | default(omit, true) }}"
    src: "{{ gpu_manifest_src | default(omit, true) }}"
    url: "{{ gpu_manifest_url | default(omit, true) }}"
    checksum: "{{ gpu_manifest_checksum | default(omit, true) }}"
    timeout: "{{ gpu_timeout }}"
  module_defaults: # Not options set to `omit`, which would wipe out a connection in the play's own defaults.
    scalebench.kube.gpu_driver: "{{ _gpu_connection }}"
  register: gpu_driver_result

- name: Wait for the GPUs
  scalebench.kube.gpu_wait:
    resource: "{{ _gpu_demand.resource }}"
    node_selectors: "{{ _gpu_demand.node_selectors }}"
    min_nodes: "{{ gpu_min_nodes }}"
    min_gpus: "{{ _gpu_demand['count'] | default(1) }}"
    max_restarts: "{{ gpu_max_restarts }}"
    placeholder: "{{ gpu_placeholder }}"
    placeholder_namespace: "{{ gpu_placeholder_namespace | default(omit, true) }}"
    placeholder_image: "{{ gpu_placeholder_image | default(omit, true) }}"
    placeholder_tolerations: "{{ _gpu_demand.tolerations | default([]) }}"
    timeout: "{{ gpu_timeout }}"
  module_defaults:
    scalebench.kube.gpu_wait: "{{ _gpu_connection }}"
  register: gpu_wait_result
  when: _gpu_state == 'present'
