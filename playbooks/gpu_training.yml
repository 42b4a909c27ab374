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
  tasks:
    - name: Make the GPUs usable
      ansible.builtin.import_role:
        name: scalebench.kube.gpu

    - name: Run the training job
      scalebench.kube.job:
        namespace: "{{ training_namespace | default(omit, true) }}"
        timeout: "{{ training_timeout }}"
        rerun: on_failure
        definition:
          apiVersion: batch/v1
          kind: Job
          metadata:
            name: "{{ training_name }}"
          spec:
            backoffLimit: 0
            template:
              spec:
                restartPolicy: Never
                runtimeClassName: "{{ gpu_runtime_class | default(omit, true) }}"
                affinity: "{{ gpu_wait_result.placement.affinity }}"
                nodeSelector: "{{ gpu_wait_result.placement.nodeSelector }}"
                tolerations: "{{ gpu_wait_result.placement.tolerations }}"
                containers:
                  - name: train
                    image: "{{ training_image }}"
                    command: [python3, -c, "{{ training_script }}"]
                    resources:
                      limits: "{{ {gpu_resource: gpu_min_gpus | string} }}"
      module_defaults:
        scalebench.kube.job: "{{ gpu_connection }}"
      register: _training_result

    - name: Show the job's outcome
      ansible.builtin.debug:
        msg: "{{ _training_result.job.namespace }}/{{ _training_result.job.name }}: {{ _training_result.job.outcome }}"
      when: not ansible_check_mode
