from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  success:
    description:
      - Rules, any one of which ends the wait with success. Each is a condition, or a field and its values.
      - Required for a kind that is not known. For a known kind they take the place of its own success, so a job
        that ends well without meeting one of them fails the task.
    type: list
    elements: dict
    suboptions: &rule
      condition:
        description: The type of an entry in C(status.conditions).
        type: str
      status:
        description: The condition's status, V(True), V(False) or V(Unknown). By default V(True).
        type: str
      reason:
        description: The condition's reason. By default any.
        type: str
      field:
        description: A path such as C(status.phase), C(status.steps[0].state) or C(metadata.labels["example.com/done"]).
        type: str
      values:
        description: The field's values, of which one must match. They are compared as text.
        type: list
        elements: raw
        aliases: [value]
  failure:
    description:
      - Rules, any one of which fails the task at once, even if a rule of O(success) holds too.
      - For a known kind they are added to its own failures.
    type: list
    elements: dict
    suboptions: *rule
  timeout:
    description: Seconds for the whole task. To gather the reasons for a failure may take a few more.
    type: float
    default: 600
  log_lines:
    description: How many of its last log lines to quote for each of up to three pods, from 0 to 1000.
    type: int
    default: 20
notes:
  - The known kinds are Kubernetes' Job; Kubeflow's StudyJob, Experiment, PyTorchJob, TFJob, MPIJob and TrainJob;
    JobSet; RayJob; Argo's Workflow; SparkApplication; Volcano's Job; and Tekton's PipelineRun.
  - A job is followed by its UID. Its deletion before the end fails the task; a lost connection does not.
  - A status or a condition whose C(observedGeneration) is behind the job's generation does not count.
"""
