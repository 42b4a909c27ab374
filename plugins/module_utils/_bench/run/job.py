"""What one measurement is to do, checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..load.remote.origin import Origin, origin_of
from ..model.record import FILE_NAME, Record
from ..model.request import Request
from ..model.secrets import masked
from ..model.setting import read
from ..model.stages import Stage, stages_of
from ..workload.manifests import Workload


@dataclass(frozen=True)
class Job:
    workload: Workload
    request: Request  # Its URL is empty when the Service gives the address.
    stages: list[Stage]
    locustfile: str | None
    origin: Origin
    ready_timeout: float
    max_nodes: int | None
    start_delay: float
    directory: Path
    header: dict[str, Any]


def job_of(params: Mapping[str, Any]) -> Job:
    """From the options of `hpa_measure`."""
    if not (params["url"] or params["service"]):
        raise InputError("Give url or service, to say where the load goes.")
    request = read(Request, params)
    if not 0 <= params["start_delay"] < params["ready_timeout"]:
        raise InputError("start_delay must be 0 or more, and below ready_timeout.")
    stages = stages_of(params["stages"], params["locustfile"])
    directory = Path(params["run_dir"])
    own = ("namespace", "hpa", "service", "port", "keep_alive", "request_timeout", "locustfile")
    given = {key: params[key] for key in own} | {key: params[key] and masked(params[key]) for key in ("url", "path")}
    origin = origin_of(params)
    if (origin.kind, origin.workers) != ("controller", 1):
        given |= {"load_from": origin.kind, "load_workers": origin.workers}
    settings = given | params["settings"] | {"stages": [s.as_data() for s in stages]}
    return Job(
        Workload(
            params["namespace"], params["hpa"], None if params["url"] else params["service"], params["port"] or None
        ),
        request,
        stages,
        params["locustfile"] or None,
        origin,
        params["ready_timeout"],
        params["max_nodes"],
        params["start_delay"],
        directory,
        {
            "run_id": params["run_id"] or directory.name,
            "owner": params["owner"],
            "metadata": params["metadata"],
            "settings": settings,
        },
    )


def already_measured(job: Job) -> bool:
    """A record is never overwritten. A whole one with these settings is this task's work, done."""
    if not (job.directory / FILE_NAME).exists():
        return False
    record = Record.read(job.directory)
    if record.last("end").get("error", True) or record.header["settings"] != job.header["settings"]:
        raise InputError(
            f"{job.directory} holds the record of another run, or of one that failed. Choose a new run_dir."
        )
    return True
