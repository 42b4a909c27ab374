---
- name: Install or remove what the GPUs need
  scalebench.kube.gpu_driver:
    state: "{{ gpu_state }}"
    resource: "{{ gpu_resource }}"
    node_selectors: "{{ gpu_node_selectors }}"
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
    scalebench.kube.gpu_driver: "{{ gpu_connection }}"
  register: gpu_driver_result

- name: Wait for the GPUs
  scalebench.kube.gpu_wait:
    resource: "{{ gpu_resource }}"
    node_selectors: "{{ gpu_node_selectors }}"
    min_nodes: "{{ gpu_min_nodes }}"
    min_gpus: "{{ gpu_min_gpus }}"
    max_restarts: "{{ gpu_max_restarts }}"
    placeholder: "{{ gpu_placeholder }}"
    placeholder_namespace: "{{ gpu_placeholder_namespace | default(omit, true) }}"
    placeholder_image: "{{ gpu_placeholder_image | default(omit, true) }}"
    placeholder_tolerations: "{{ gpu_placeholder_tolerations }}"
    timeout: "{{ gpu_timeout }}"
  module_defaults:
    scalebench.kube.gpu_wait: "{{ gpu_connection }}"
  register: gpu_wait_result
  when: gpu_state == 'present'
