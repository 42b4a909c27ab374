---
# The settings of the run at hand, of a series or alone. Loops go by number, since their events hold all their items.
_hpa_bench_run: "{{ _hpa_bench_input.plan.runs[_hpa_bench_number] if _hpa_bench_number is defined else _hpa_bench_input.plan }}"
hpa_bench_built_image: "{{ (_hpa_bench_build.image | default('not-built-yet')) if _hpa_bench_builds else '' }}"
_hpa_bench_builds: "{{ _hpa_bench_input.plan.google.build | default(none) is not none }}"
_hpa_bench_uploads: "{{ (_hpa_bench_input.plan.bucket or _hpa_bench_input.plan.bigquery_table) is truthy }}"
# The plan holds no secrets, so these two are read from a survey's text here.
_hpa_bench_google: >-
  {{ (hpa_bench_google_credentials | from_yaml if hpa_bench_google_credentials | default({}) is string
      else hpa_bench_google_credentials | default({})) | default({}, true) }}
_hpa_bench_headers: >-
  {{ (hpa_bench_headers | from_yaml if hpa_bench_headers | default({}) is string and hpa_bench_headers is not match('\s*[\w./-]+=')
      else hpa_bench_headers | default({})) | default({}, true) }}
# The settings are checked before there is a cluster to name its image.
_hpa_bench_image: "{{ _hpa_bench_run.image or hpa_bench_built_image or cluster_python_image | default('python:3.12-slim') }}"
_hpa_bench_sources: "{{ _hpa_bench_run.manifests or [role_path ~ '/templates/fib.yml.j2'] }}"
_hpa_bench_templates: "{{ _hpa_bench_sources | select('search', '[.]j2$') }}"
_hpa_bench_definition: "{{ query('ansible.builtin.template', *_hpa_bench_templates, template_vars=_hpa_bench_run.template_variables) }}"
_hpa_bench_files: "{{ _hpa_bench_sources | reject('search', '[.]j2$') }}"
_hpa_bench_job_is_template: "{{ (_hpa_bench_run.job or '').endswith('.j2') }}"
_hpa_bench_job_file: "{{ none if _hpa_bench_job_is_template else _hpa_bench_run.job }}"
_hpa_bench_job_text: >-
  {{ lookup('ansible.builtin.template', _hpa_bench_run.job, template_vars=_hpa_bench_run.template_variables)
     if _hpa_bench_job_is_template else none }}
# A cluster that was there before the run is not the run's to delete.
_hpa_bench_removes_cluster: "{{ cluster_created and not _hpa_bench_input.plan.keep_cluster }}"
