---
- name: Look for a repository of that name
  scalebench.kube.artifact_repository:
    project: "{{ _hpa_bench_input.plan.project }}"
    location: "{{ _hpa_bench_input.plan.google.region }}"
    name: "{{ _hpa_bench_input.plan.google.build.repository }}"
  module_defaults:
    scalebench.kube.artifact_repository: "{{ _hpa_bench_google }}"
  become: false
  check_mode: true
  diff: false
  changed_when: false
  register: _hpa_bench_repository

- name: Refuse a repository that this run did not create
  ansible.builtin.fail:
    msg: >-
      The repository {{ _hpa_bench_repository.url }} already exists, and a run uses only what it created.
      Choose another hpa_bench_run_id or, if a run left it, run teardown.yml.
  when: _hpa_bench_repository.existed

# Before the create, since one that fails can leave a repository.
- name: Note that the repository is the run's
  ansible.builtin.set_fact:
    _hpa_bench_owns_repository: true

- name: Create the run's repository
  scalebench.kube.artifact_repository:
    project: "{{ _hpa_bench_input.plan.project }}"
    location: "{{ _hpa_bench_input.plan.google.region }}"
    name: "{{ _hpa_bench_input.plan.google.build.repository }}"
    labels: "{{ _hpa_bench_input.plan.google.labels }}"
    image: workload
  module_defaults:
    scalebench.kube.artifact_repository: "{{ _hpa_bench_google }}"
  become: false
  register: _hpa_bench_repository

- name: Upload the source and start the build
  scalebench.kube.image_build:
    project: "{{ _hpa_bench_input.plan.project }}"
    src: "{{ _hpa_bench_input.plan.google.build.context or role_path ~ '/files' }}"
    image: "{{ _hpa_bench_repository.image }}"
    bucket: scalebench-{{ (_hpa_bench_repository.url | hash('sha256'))[:24] }} # The name must be unique in the world.
    labels: "{{ _hpa_bench_input.plan.google.labels }}"
    wait: false
  module_defaults:
    scalebench.kube.image_build: "{{ _hpa_bench_google }}"
  become: false
  register: _hpa_bench_build
