---
_cluster_needs_sudo: "{{ lookup('ansible.builtin.pipe', 'id -u') != '0' }}"

# sudo drops the variables that downloads need. One with a password stays behind, since the command line is public.
_cluster_download_variables: [http_proxy, https_proxy, no_proxy, HTTP_PROXY, HTTPS_PROXY, NO_PROXY, SSL_CERT_FILE, SSL_CERT_DIR]
# Root must leave no files of its own in the user's virtual environment.
_cluster_root_environment: >-
  {{ dict(_cluster_download_variables | zip(query('ansible.builtin.env', *_cluster_download_variables))
          | selectattr(1) | rejectattr(1, 'search', '@'), PYTHONDONTWRITEBYTECODE='1') }}

_cluster_name: "{{ cluster_name or 'scalebench' }}"
_cluster_labels:
  scalebench-run: "{{ cluster_run_id or _cluster_name }}"
  scalebench-owner: "{{ cluster_owner }}"
  scalebench-cluster: "{{ _cluster_name }}"
