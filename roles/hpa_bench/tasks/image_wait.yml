---
- name: Wait for the build
  scalebench.kube.image_build:
    project: "{{ _hpa_bench_input.plan.project }}"
    image: "{{ _hpa_bench_build.image }}"
    build_id: "{{ _hpa_bench_build.build_id }}"
  module_defaults:
    scalebench.kube.image_build: "{{ _hpa_bench_google }}"
  become: false
  register: _hpa_bench_built
  when: _hpa_bench_build.digest is none

- name: Give the samples the image's digest # noqa: var-naming[no-role-prefix]
  ansible.builtin.set_fact:
    cluster_metadata: "{{ cluster_metadata | combine({'container_image_digest': _hpa_bench_build.digest or _hpa_bench_built.digest}) }}"
