"""Scenes of node scaling, to add to the record of records.py."""

from tests.support.records import line, node, pod, target

FULL = (
    "0/1 nodes are available: 1 Insufficient cpu. preemption: 0/1 nodes are available: 1 No preemption victims found."
)


def waiting(name, created, bound=None, on=None):
    """Unschedulable half a second after its creation, and Ready 10 s after it is bound."""
    lines = [pod(created, name), pod(created + 0.5, name, trouble="Unschedulable", scheduler_message=FULL)]
    if bound:
        lines += [pod(bound, name, node=on), pod(bound + 10, name, ready=True, node=on, started=True)]
    return lines


def asked(at, name, growth="1->2", group="main", **more):
    message = f"pod triggered scale-up: [{{{group} {growth} (max: 9)}}]"
    return line("pod_event", at, uid=name, reason="TriggeredScaleUp", message=message, **more)


def arrives(name, registered, ready=None, gone=None):
    lines = [node(registered, name, ready="False")]
    if ready:
        lines.append(node(ready, name))
    if gone:
        lines.append(node(gone, name) | {"gone": True})
    return lines


def pulled(name, began, ended, container="spec.containers{web}"):
    """Without `began`, the node had the image."""
    moments = {"Pulling": began, "Pulled": ended}
    return [line("pod_event", at, uid=name, reason=key, container=container) for key, at in moments.items() if at]


# Unschedulable at 20.5, asked for at 24, registered at 44, Ready at 49 and bound at 50. Gone 12 s after the scale-down.
ONE_NODE = [
    *waiting("w", 20, 50, "n2"),
    asked(24, "w"),
    *arrives("n2", 44, 49, gone=92),
    *pulled("w", 51, 58),
    pod(81, "w", node="n2", gone=True),
]
REPLICAS = [target(20, 2, 1), target(80, 1)]
