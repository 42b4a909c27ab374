---
# Real pods move between the two nodes of a local cluster, under a disruption budget.
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    ANSIBLE_CALLBACK_RESULT_FORMAT: yaml
    K8S_AUTH_KUBECONFIG: /var/lib/scalebench-molecule-drain/kubeconfig
prerun: false
scenario:
  test_sequence: [destroy, create, converge, idempotence, side_effect, verify, destroy]
