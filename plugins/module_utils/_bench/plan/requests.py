"""Finds and checks the files that `requests` names, before anything is started."""

from __future__ import annotations

from dataclasses import replace

from ..._errors import InputError
from ..load.request_files import with_files_read
from ..model.endpoints import FILE_KEYS
from ..model.request import Request
from .playbook import Playbook
from .settings import PREFIX


def with_request_files_found(request: Request, locustfile: str | None, playbook: Playbook) -> Request:
    """With their absolute paths. Their content stays out of the plan, which passes from task to task."""
    endpoints = [endpoint.copy() for endpoint in request.requests or ()]
    for index, endpoint in enumerate(endpoints):
        for key in FILE_KEYS:
            if key not in endpoint:
                continue
            found = playbook.find(endpoint[key], "file")
            if not found:
                raise InputError(f"{PREFIX}requests[{index}].{key} names {endpoint[key]}, which is not a file.")
            endpoint[key] = found
    request = replace(request, requests=endpoints or None)
    with_files_read(request, locustfile, PREFIX)
    return request
