"""Which pods the user of `evict` means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from .._errors import InputError
from .._kube.client import Client
from .._kube.labels import DNS_SUBDOMAIN
from .._kube.resources import PODS, Object, Selection
from .._task import Deadline
from . import namespaces
from .pods import epoch

_POD_KINDS = ("pod", "pods", "po")


@dataclass(frozen=True)
class PodName:
    """Without a UID, it means whichever pod has the name when the work begins."""

    namespace: str
    name: str
    uid: str | None = None

    @classmethod
    def of(cls, given: object, namespace: str = "default") -> PodName:
        """From `name`, `namespace/name`, a pod, or a dictionary with `name` and perhaps `namespace` and `uid`."""
        fields = given.get("metadata", given) if isinstance(given, Mapping) else given
        if isinstance(given, Mapping) and given.get("kind", "Pod") != "Pod":
            raise InputError(f"pods has an object of the kind {given['kind']}. Give pods, or use label_selectors.")
        if isinstance(fields, str | int) and not isinstance(fields, bool):
            fields = dict(zip(("name", "namespace"), reversed(str(fields).strip().split("/", 1)), strict=False))
        if not isinstance(fields, Mapping) or not fields.get("name"):
            raise InputError("Each of pods must be a name, namespace/name, a pod, or a dictionary with a name.")
        names = (checked("namespace", fields.get("namespace") or namespace), checked("pod", fields["name"]))
        return cls(*names, fields.get("uid") or None)


def pod_names(client: Client, given: Iterable[object], namespace: str, deadline: Deadline) -> list[PodName]:
    """As `PodName.of`, and also from `pod/NAME`, as kubectl prints it, unless a namespace is called `pod`."""
    is_namespace: dict[str, bool | None] = {}
    names = []
    for each in given:
        prefix, slash, rest = each.strip().partition("/") if isinstance(each, str) else ("", "", "")
        if not slash or prefix not in _POD_KINDS:
            names.append(PodName.of(each, namespace))
            continue
        if prefix not in is_namespace:
            is_namespace[prefix] = namespaces.exists(client, prefix, deadline)
        names.append(PodName.of({"name": rest}, prefix if is_namespace[prefix] else namespace))
    return names


def checked(kind: str, name: object) -> str:
    """The name as text. One that no object can have must not pass for one that is gone."""
    text = str(name).strip()
    if not re.fullmatch(DNS_SUBDOMAIN, text):
        raise InputError(f"{text[:300]!r} is not the name of a {kind}: those have lower-case letters, digits, - and .")
    return text


def select_pods(
    client: Client, namespace: str, labels: str, fields: str, created_before: str | None, deadline: Deadline
) -> list[PodName]:
    if not labels and not fields:
        raise InputError("The selectors are empty, which would evict every pod of the namespace. Give one.")
    limit = _moment(created_before) if created_before else float("inf")

    def trim(obj: Object) -> Object:
        return {"name": PodName.of(obj), "created": epoch(obj["metadata"]["creationTimestamp"])}

    selection = Selection(PODS, checked("namespace", namespace), labels=labels, fields=fields, trim=trim)
    found, _ = client.list(selection, deadline)
    if not found:
        namespaces.require(client, checked("namespace", namespace), deadline)
    return [each["name"] for each in found if each["created"] < limit]


def _moment(text: str) -> float:
    """In whole seconds, as the server keeps time, so that a pod made later in the same second is not older."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise InputError(f"created_before must be a time with its zone, such as 2026-05-04T12:00:00Z, not {text!r}.")
    return moment.replace(microsecond=0).timestamp()
