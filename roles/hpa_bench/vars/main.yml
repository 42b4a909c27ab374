---
# The settings are checked before there is a cluster to name its image.
_hpa_bench_image: "{{ _hpa_bench_input.plan.image or cluster_python_image | default('python:3.12-slim') }}"
_hpa_bench_sources: "{{ _hpa_bench_input.plan.manifests or [role_path ~ '/templates/fib.yml.j2'] }}"
_hpa_bench_templates: "{{ _hpa_bench_sources | select('search', '[.]j2$') }}"
_hpa_bench_definition: "{{ query('ansible.builtin.template', *_hpa_bench_templates) }}"
_hpa_bench_files: "{{ _hpa_bench_sources | reject('search', '[.]j2$') }}"
# A cluster that was there before the run is not the run's to delete.
_hpa_bench_removes_cluster: "{{ cluster_created and not _hpa_bench_input.plan.keep_cluster }}"
