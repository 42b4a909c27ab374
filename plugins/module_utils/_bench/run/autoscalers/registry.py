"""The kinds of autoscaler that can be measured."""

from __future__ import annotations

from ...._errors import InputError
from ...._kube.client import Client
from ...._task import Deadline
from .base import Autoscaler
from .hpa import Hpa
from .keda import ScaledObject

# Tried in this order, so that an HPA which KEDA owns leads to its ScaledObject.
AUTOSCALERS: tuple[type[Autoscaler], ...] = (ScaledObject, Hpa)


def find_any_autoscaler(client: Client, namespace: str, name: str, deadline: Deadline) -> Autoscaler | None:
    for kind in AUTOSCALERS:
        if found := kind.find(client, namespace, name, deadline):
            return found
    return None


def find_autoscaler(client: Client, namespace: str, name: str, deadline: Deadline) -> Autoscaler:
    if found := find_any_autoscaler(client, namespace, name, deadline):
        return found
    kinds = " or ".join(kind.KIND for kind in reversed(AUTOSCALERS))
    raise InputError(f"The namespace {namespace} has no {kinds} {name}.")
