---
- name: Upload the results, and leave the artifacts even if that fails
  block:
    - name: Upload the results
      ansible.builtin.import_tasks: upload.yml
      vars:
        _hpa_bench_upload_state: present
      when: _hpa_bench_uploads and _hpa_bench_run_dirs | length > 0

  always:
    - name: Leave the artifacts
      ansible.builtin.import_tasks: artifacts.yml
