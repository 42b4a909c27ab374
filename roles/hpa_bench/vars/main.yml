---
_hpa_bench_image: "{{ _hpa_bench.plan.image or cluster_python_image | default('python:3.12-slim') }}"
_hpa_bench_templates: "{{ _hpa_bench.plan.manifests | select('search', '[.]j2$') if _hpa_bench.plan.manifests else [role_path ~ '/templates/fib.yml.j2'] }}"
_hpa_bench_definition: "{{ query('ansible.builtin.template', *_hpa_bench_templates) }}"
_hpa_bench_files: "{{ _hpa_bench.plan.manifests | reject('search', '[.]j2$') }}"
# A cluster that was there before the run is not the run's to delete.
_hpa_bench_removes_cluster: "{{ cluster_created and not _hpa_bench.plan.keep_cluster }}"
