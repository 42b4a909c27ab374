"""What one measurement is to do, checked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..load.engine.user_limits import check_users
from ..load.remote.origin import Origin, origin_of, process_count
from ..load.request_files import files_identity, with_files_read
from ..load.source import Load, load_of
from ..model.endpoints import public_endpoints
from ..model.guard import GuardLimits
from ..model.lines import Identity, RunLine
from ..model.record import FILE_NAME, FORMAT, Record
from ..model.request import Request
from ..model.secrets import file_digest, masked
from ..model.setting import identity, read
from ..model.stages import Stage
from ..workload.manifests import Workload


@dataclass(frozen=True)
class Job:
    workload: Workload
    request: Request  # Its URL is empty when the Service gives the address.
    stages: list[Stage]
    traffic_read_as: str | None
    locustfile: str | None
    origin: Origin
    guard: GuardLimits
    is_deployed: bool  # Whether the workload ran before, and so starts from the steady state that is found.
    hpa_spec: dict[str, Any] | None  # What the autoscaler must keep.
    ready_timeout: float
    tail_timeout: float
    max_nodes: int | None
    start_delay: float
    start_delay_period: float | None
    directory: Path
    run_id: str
    owner: str
    metadata: dict[str, Any]
    settings: dict[str, Any]  # Without secrets.
    identity: Identity

    def header(self, at: float) -> RunLine:
        return RunLine(
            type="run",
            at=at,
            format=FORMAT,
            run_id=self.run_id,
            owner=self.owner,
            metadata=self.metadata,
            settings=self.settings,
            identity=self.identity,
        )


def job_of(params: Mapping[str, Any]) -> Job:
    """From the options of `hpa_measure`."""
    if not (params["url"] or params["service"]):
        raise InputError("Give url or service, to say where the load goes.")
    request = with_files_read(read(Request, params), params["locustfile"])
    if not 0 <= params["start_delay"] < params["ready_timeout"]:
        raise InputError("start_delay must be 0 or more, and below ready_timeout.")
    if params["tail_timeout"] < 0:
        raise InputError("tail_timeout must be 0 or more.")
    if params["start_delay_period"] is not None and params["start_delay_period"] < params["start_delay"]:
        raise InputError("start_delay_period must be at least start_delay.")
    load = load_of(params)
    origin = origin_of(params)
    check_users([stage.as_data() for stage in load.stages], process_count(params), built_in=not params["locustfile"])
    directory = Path(params["run_dir"])
    service = None if request.url else params["service"]
    return Job(
        workload=Workload(params["namespace"], params["hpa"], service, params["port"] or None),
        request=request,
        stages=load.stages,
        traffic_read_as=load.description,
        locustfile=params["locustfile"] or None,
        origin=origin,
        guard=read(GuardLimits, params),
        is_deployed=params["deployed"],
        hpa_spec=params["hpa_spec"],
        ready_timeout=params["ready_timeout"],
        tail_timeout=params["tail_timeout"],
        max_nodes=params["max_nodes"],
        start_delay=params["start_delay"],
        start_delay_period=params["start_delay_period"],
        directory=directory,
        run_id=params["run_id"] or directory.name,
        owner=params["owner"],
        metadata=params["metadata"],
        settings=_settings(params, request, load),
        identity=_identity(params, request, load),
    )


def _settings(params: Mapping[str, Any], request: Request, load: Load) -> dict[str, Any]:
    """A task that is run again finds its work done by these, so they stay as they are from release to release."""
    own = ("namespace", "hpa", "service", "port", "keep_alive", "locustfile")
    settings = {key: params[key] for key in own}
    settings |= {key: params[key] and masked(params[key]) for key in ("url", "path")}
    settings["request_timeout"] = request.request_timeout
    if request.requests:
        settings["requests"] = public_endpoints(request.requests)
    if (params["load_from"], params["load_workers"]) != ("controller", 1):
        settings |= {key: params[key] for key in ("load_from", "load_workers")}
    if params["deployed"]:
        settings["deployed"] = f"{params['namespace']}/{params['hpa']}"
    settings |= params["settings"] | {"stages": load.stage_settings}
    if load.traffic:
        settings["traffic"] = load.traffic | {"read_as": load.description}
    return settings


def _identity(params: Mapping[str, Any], request: Request, load: Load) -> Identity:
    """What the settings hide of the request, or give only as a path, counts by its digest."""
    given = params["identity"] or {"settings": {}, "ignored": []}
    content = file_digest(params["locustfile"]) if params["locustfile"] else None
    own = identity(request) | {"locustfile": None, "locustfile_content": content}
    if request.requests:
        own["request_files"] = files_identity(request)
    else:
        del own["requests"]  # So that a record from before that setting is still found to be this task's work.
    settings = own | given["settings"]
    if load.traffic:  # What is played counts, also if the file has changed since a series was planned.
        settings = {"traffic": None} | settings | {"stages": load.stage_settings}
    return {"settings": settings, "ignored": given["ignored"]}


def already_measured(job: Job) -> bool:
    """A record is never overwritten. A whole one with these settings is this task's work, done."""
    if not (job.directory / FILE_NAME).exists():
        return False
    record = Record.read(job.directory)
    is_same = record.header["settings"] == job.settings and record.header.get("identity", job.identity) == job.identity
    if record.last("end").get("error", True) or not is_same:
        raise InputError(
            f"{job.directory} holds the record of another run, or of one that failed. Choose a new run_dir."
        )
    return True
