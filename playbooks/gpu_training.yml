---
# An example that makes a cluster's GPUs usable and runs a training job. It takes the variables of the role `gpu`.
- name: Train a model on a GPU
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false # The modules only call the Kubernetes API, so they ignore `become` in the inventory.
    training_name: gpu-training
    training_image: docker.io/pytorch/pytorch:2.7.1-cuda12.6-cudnn9-runtime
    training_timeout: 1800
    training_replace: false
    training_script: |
      import torch

      torch.manual_seed(0)
      x = torch.randn(4096, 16, device="cuda")
      y = x @ torch.randn(16, 1, device="cuda")
      model = torch.nn.Linear(16, 1).cuda()
      optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
      for step in range(200):
          optimizer.zero_grad()
          loss = torch.nn.functional.mse_loss(model(x), y)
          loss.backward()
          optimizer.step()
      print(f"Loss {loss.item():.6f} on {torch.cuda.get_device_name()}")
      assert loss.item() < 0.01, "The model has not learned."
    # The job runs as the image's own user where the namespace admits that, since a script may rely on it.
    _training_profiles: "{{ ['restricted'] if training_security_context is defined else ['plain', 'restricted'] }}"
    # The job states CPU and memory only if the namespace admits no pod without them, as under a ResourceQuota.
    _training_sizes: "{{ [training_resources] if training_resources is defined else [{}, _training_default_size] }}"
    _training_default_size:
      requests: {cpu: 500m, memory: 2Gi}
      limits: {cpu: "1", memory: 4Gi}
    _training_candidates: "{{ _training_profiles | product(_training_sizes) | list }}"
    _training_restricted: "{{ _training_candidate[0] == 'restricted' }}"
    _training_context: "{{ training_security_context | default(gpu_wait_result.security_context) }}"
    _training_container_context:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
    _training_env: # The user may have no home and no name in the image.
      - {name: HOME, value: /tmp}
      - {name: USER, value: training}
    _training_claim: "{{ training_name }}-{{ gpu_min_gpus }}-gpus"
    _training_uses_dra: "{{ gpu_resource == 'nvidia.com/gpu' and gpu_wait_result.nodes | map(attribute='allocator') | unique | list == ['dra'] }}"
    _training_gpus: "{{ {'claims': [{'name': 'gpus'}]} if _training_uses_dra else {'limits': {gpu_resource: gpu_min_gpus | string} } }}"
    _training_pod:
      restartPolicy: Never
      runtimeClassName: "{{ gpu_runtime_class | default(omit, true) }}"
      affinity: "{{ gpu_wait_result.placement.affinity }}"
      nodeSelector: "{{ gpu_wait_result.placement.nodeSelector }}"
      tolerations: "{{ gpu_wait_result.placement.tolerations }}"
      securityContext: "{{ _training_context if _training_restricted else omit }}"
      resourceClaims: "{{ [{'name': 'gpus', 'resourceClaimTemplateName': _training_claim}] if _training_uses_dra else omit }}"
      containers:
        - name: train
          image: "{{ training_image }}"
          command: [python3, -c, "{{ training_script }}"]
          env: "{{ _training_env if _training_restricted else omit }}"
          securityContext: "{{ _training_container_context if _training_restricted else omit }}"
          resources: "{{ _training_candidate[1] | combine(_training_gpus, recursive=true) }}"
  tasks:
    - name: Make the GPUs usable
      ansible.builtin.import_role:
        name: scalebench.kube.gpu

    - name: Describe the GPUs to claim from a DRA driver
      scalebench.kube.manifest:
        namespace: "{{ training_namespace | default(omit, true) }}"
        definition:
          apiVersion: resource.k8s.io/v1
          kind: ResourceClaimTemplate
          metadata:
            name: "{{ _training_claim }}"
          spec:
            spec:
              devices:
                requests: "{{ [{'name': 'gpus', 'exactly': {'deviceClassName': 'gpu.nvidia.com', 'count': gpu_min_gpus | int}}] }}"
      module_defaults:
        scalebench.kube.manifest: "{{ gpu_connection }}"
      when: _training_uses_dra

    - name: Find out by a dry run which user, requests and limits the namespace admits
      scalebench.kube.manifest:
        namespace: "{{ training_namespace | default(omit, true) }}"
        definition:
          apiVersion: v1
          kind: Pod
          metadata:
            name: "{{ training_name }}-trial"
          spec: "{{ _training_pod }}"
      module_defaults:
        scalebench.kube.manifest: "{{ gpu_connection }}"
      loop: "{{ _training_candidates }}"
      loop_control:
        loop_var: _training_candidate
      check_mode: true
      changed_when: false
      failed_when: false
      register: _training_trials

    - name: Run the training job
      scalebench.kube.job:
        namespace: "{{ training_namespace | default(omit, true) }}"
        timeout: "{{ training_timeout }}"
        rerun: on_failure
        replace: "{{ training_replace }}"
        definition:
          apiVersion: batch/v1
          kind: Job
          metadata:
            name: "{{ training_name }}"
          spec:
            backoffLimit: 0
            template:
              spec: "{{ _training_pod }}"
      vars:
        # Where no trial succeeded, as for an account that may not create pods, the first candidate is used.
        _training_candidate: "{{ ((_training_admitted + _training_full) | map(attribute='_training_candidate') | list + _training_candidates) | first }}"
        # A quota that is used up, perhaps by this very job, says nothing against a candidate.
        _training_full: "{{ _training_trials.results | selectattr('msg', 'defined') | selectattr('msg', 'search', 'exceeded quota') | list }}"
        _training_admitted: "{{ _training_trials.results | selectattr('resources', 'defined') | selectattr('resources') | list }}"
      module_defaults:
        scalebench.kube.job: "{{ gpu_connection }}"
      register: _training_result

    - name: Register the job's result
      ansible.builtin.set_fact:
        training: "{{ _training_result }}"

    - name: Show the job's outcome
      ansible.builtin.debug:
        msg: "{{ _training_result.job.namespace }}/{{ _training_result.job.name }}: {{ _training_result.job.outcome }}"
      when: not ansible_check_mode
