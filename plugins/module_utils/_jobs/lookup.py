"""Finds a kind of job on the server."""

from __future__ import annotations

import contextlib
import difflib

from .._errors import InputError
from .._kube.client import Client
from .._kube.errors import UnknownKindError
from .._kube.resources import Resource
from .._task import Deadline
from .kinds import KINDS


def resource_of(client: Client, api_version: str | None, kind: str, deadline: Deadline) -> Resource:
    """A known kind needs no `api_version`: it gets the first that the server has."""
    if api_version:
        with contextlib.suppress(UnknownKindError):
            return client.resource(api_version, kind, deadline)
        group = api_version.rpartition("/")[0]
    elif not (group := next((group for group, name in KINDS if name == kind), "")):
        raise InputError(f"Give api_version, since {kind} is not a known kind of job.{_suggestion(kind)}")
    served = _in_any_version(client, group, kind, deadline)
    if served and not api_version:
        return served
    if served:
        advice = f"It has one in {served.api_version}."
    elif known := KINDS.get((group, kind)):
        advice = f"Install {known.operator}, which brings the CRD {kind.lower()}s.{group}."
    else:
        advice = f"Check the spelling, or install its CRD.{_suggestion(kind)}"
    raise UnknownKindError(f"The cluster has no kind {kind} in {api_version or group}. {advice}")


def _in_any_version(client: Client, group: str, kind: str, deadline: Deadline) -> Resource | None:
    groups = client.request("GET", "/apis", deadline).get("groups", ())
    for version in (version for each in groups if each["name"] == group for version in each["versions"]):
        with contextlib.suppress(UnknownKindError):
            return client.resource(version["groupVersion"], kind, deadline)
    return None


def _suggestion(kind: str) -> str:
    known = {name.lower(): f"{name} in {group}" for group, name in reversed(KINDS)}
    close = difflib.get_close_matches(kind.lower(), known, n=1, cutoff=0.8)
    return f" Did you mean {known[close[0]]}?" if close else ""
