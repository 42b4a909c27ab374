---
- name: Check the settings
  scalebench.kube.hpa_plan:
  register: _hpa_bench_input

- name: Check each variant
  ansible.builtin.include_tasks: check.yml
  loop: "{{ range(_hpa_bench_input.plan.runs | selectattr('repeat', 'eq', 1) | length) | list }}"
  loop_control:
    loop_var: _hpa_bench_number
    label: "{{ _hpa_bench_run.variant or 'the only one' }}"

- name: Check the hosts that send the load
  ansible.builtin.import_tasks: load_hosts.yml

- name: Check the places for the results
  ansible.builtin.import_tasks: upload.yml
  vars:
    _hpa_bench_upload_state: checked
  when: _hpa_bench_uploads

- name: Benchmark and judge
  when: not ansible_check_mode
  block:
    - name: Run the benchmark
      ansible.builtin.import_tasks: run.yml

    - name: Compare the runs
      ansible.builtin.include_tasks: compare.yml
      when: hpa_bench_summaries | selectattr('valid') | length > 0 and (plan.runs | length > 1 or plan.thresholds or plan.baseline) is truthy
      vars:
        plan: "{{ _hpa_bench_input.plan }}"

    - name: Fail an invalid run
      ansible.builtin.fail:
        msg: >-
          The run{{ ' ' ~ invalid[0].run_id if hpa_bench_summaries | length > 1 else '' }} is invalid.
          {{ invalid[0].invalid_reasons | join(' ') }} Its data is in {{ _hpa_bench_input.plan.run_dir }}.
      vars:
        invalid: "{{ hpa_bench_summaries | rejectattr('valid') }}"
      when: invalid | length > 0

    - name: Note that every run is valid and within the thresholds
      ansible.builtin.set_fact:
        _hpa_bench_passed: true

  always:
    - name: Keep the results, whatever they are
      ansible.builtin.import_tasks: keep.yml
