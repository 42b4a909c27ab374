from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  success:
    description:
      - A list of rules, any one of which ends the wait with success.
      - A rule with C(condition) names the type of an entry in C(status.conditions). It may add the C(status), by
        default V(True), and a C(reason). A bare word is short for such a rule.
      - A rule with C(field) gives a path such as C(status.phase), C(status.steps[0].state) or
        C(metadata.labels["example.com/done"]), and C(values), one of which the field must have. They are compared
        as text.
      - Required for a kind that is not known. For a known kind they take the place of its own success, so a job
        that ends well without meeting one of them fails the task.
    type: raw
  failure:
    description:
      - Rules as for O(success), any one of which fails the task at once, even if one of those holds too.
      - For a known kind they are added to its own failures.
    type: raw
  timeout:
    description:
      - Seconds for the whole task. To gather the reasons for a failure may take a few more.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
  log_lines:
    description: How many of its last log lines to quote for each of up to three pods, from 0 to 1000.
    type: int
    default: 20
  attempt_logs:
    description: When a job succeeds, return the last O(log_lines) lines of each of its attempts, failed or not.
    type: bool
    default: false
notes:
  - The known kinds are Kubernetes' Job; Kubeflow's StudyJob, Experiment, PyTorchJob, TFJob, MPIJob and TrainJob;
    JobSet; RayJob; Argo's Workflow; SparkApplication; Volcano's Job; and Tekton's PipelineRun.
  - A job is followed by its UID. Its deletion before the end fails the task; a lost connection does not.
  - A status or a condition whose C(observedGeneration) is behind the job's generation does not count.
"""
