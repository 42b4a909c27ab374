from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
attributes:
  check_mode:
    description:
      - Returns the plan, from the server's dry runs and the budgets' counts.
      - Fails if a pod could never leave, for example under a budget that cannot open.
    support: full
  diff_mode:
    description: Shows what is there before and after.
    support: full
options:
  timeout:
    description:
      - Seconds for the whole task. After that it fails, and names each pod that is left and what holds it.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 600
  grace_period:
    description:
      - Seconds that each pod gets to shut down. If unset or negative, the pod's own C(terminationGracePeriodSeconds).
      - With V(0) the pod's object is removed at once, while its containers may still run.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
  wait:
    description: Wait until the pods are gone. Otherwise a pod is done once its eviction is accepted.
    type: bool
    default: true
  wait_for_replacements:
    description:
      - Also wait until each controller has a new Ready pod for every one that it lost, or all that it now wants.
    type: bool
    default: false
  skip_wait_for_delete_timeout:
    description:
      - Stop waiting for a pod that is still terminating this many seconds after its grace period, as on a dead node.
      - If unset or V(0), every pod is waited for.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
  ignore_do_not_disrupt:
    description:
      - Also remove pods with the annotation C(karpenter.sh/do-not-disrupt).
      - Otherwise such a pod is waited for until it finishes, loses the annotation, or has run for the duration in it.
    type: bool
    default: false
  strict_order:
    description:
      - Never remove a critical pod while a less critical one is left.
      - Otherwise critical pods go once all the pods before them have been stuck for 20 s, since some storage
        operators open a budget only after a critical pod has left.
    type: bool
    default: false
  disable_eviction:
    description: Delete the pods in place of evicting them. This B(bypasses disruption budgets).
    type: bool
    default: false
  delete_after:
    description:
      - Delete the pods whose eviction is still refused after this many seconds. This B(bypasses disruption budgets).
      - In a drain it counts from the start of each node's drain. It must be below O(timeout).
      - It does not override C(karpenter.sh/do-not-disrupt).
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
  concurrency:
    description: The most eviction requests under way at one time, from 1 to 100.
    type: int
    default: 16
  backoff_initial:
    description:
      - Seconds until a refused pod is tried again. The pause doubles with each attempt.
      - A budget that is seen to open ends the pause.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 0.1
  backoff_max:
    description:
      - The longest such pause in seconds. A budget that is seen to be closed is also tried this often.
      - Takes a unit too, as in V(90s) or V(10m).
    type: raw
    default: 10
  events:
    description: Record a Kubernetes event on each pod that is removed, and on each node that fails to drain.
    type: bool
    default: true
"""
