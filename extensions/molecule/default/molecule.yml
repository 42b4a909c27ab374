---
# The main job on the local cluster: up, a real HPA scaling up and down, and everything removed.
ansible:
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    ANSIBLE_CALLBACK_RESULT_FORMAT: yaml
    NO_GCE_CHECK: "true"
    # A cluster that lies around must not be used.
    K8S_AUTH_HOST: https://127.0.0.1:1
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --extra-vars=@${MOLECULE_SCENARIO_DIRECTORY}/vars/settings.yml
prerun: false
scenario:
  test_sequence: [destroy, converge, verify, destroy]
