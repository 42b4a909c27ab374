"""A BigQuery table that takes each batch of rows once."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ..._errors import InputError
from ..client import Client, Json
from ..errors import ApiError, GoogleError
from ..names import check_project

_API = "bigquery"
_WRITE = "bigquery.tables.updateData"
_PASSING = ("backendError", "internalError", "jobBackendError", "jobInternalError", "rateLimitExceeded")
_KINDS = {"accessDenied": "permission", "invalid": "invalid", "notFound": "not_found", "quotaExceeded": "quota"}
_MOST_JOBS = 20
# The types that also take a column's values.
_ALSO = {"FLOAT": ("FLOAT64",), "BOOLEAN": ("BOOL",), "timestamp": ("TIMESTAMP",)}


@dataclass(frozen=True)
class TableName:
    project: str | None
    dataset: str
    table: str

    @classmethod
    def parse(cls, text: str, option: str) -> TableName:
        found = re.fullmatch(r"(?:([a-z0-9][a-z0-9.:-]*)[.:])?(\w{1,1024})\.([\w-]{1,1024})", text.strip(), re.ASCII)
        if not found:
            raise InputError(f"{option} must be dataset.table or project.dataset.table, not {text[:200]!r}.")
        return cls(found[1] and check_project(found[1]), found[2], found[3])


class Table:
    """Looks the table up, and refuses one that cannot take rows of these columns."""

    def __init__(self, client: Client, name: TableName, columns: Mapping[str, str], written: set[str]) -> None:
        self._client, self._columns = client, columns
        project = name.project or client.project
        self.name = f"{project}.{name.dataset}.{name.table}"
        self._reference = {"projectId": project, "datasetId": name.dataset, "tableId": name.table}
        self._dataset = f"bigquery/v2/projects/{project}/datasets/{name.dataset}"
        self._path = f"{self._dataset}/tables/{name.table}"
        self._jobs = f"bigquery/v2/projects/{client.project}/jobs"
        if (dataset := client.get(_API, self._dataset)) is None:
            raise GoogleError(f"There is no dataset {project}.{name.dataset}. Create it, or name another", "not_found")
        self._location = dataset["location"]
        self._found = client.get(_API, self._path)
        if self._found and (misfit := _misfit(self._found, {key: columns[key] for key in written})):
            raise InputError(f"The table {self.name} cannot take the samples: {misfit}. Name another, or a new one.")

    def check(self) -> None:
        """Raise unless the account may run jobs, and write to the table or create it. This dry run is free."""
        sql = "SELECT 1" if self._found else f"CREATE TABLE `{self.name}` (metric STRING)"
        job = {
            "jobReference": {"projectId": self._client.project, "location": self._location},
            "configuration": {"dryRun": True, "query": {"query": sql, "useLegacySql": False}},
        }
        self._client.request(_API, "POST", self._jobs, body=job)
        if self._found:
            held = self._client.request(
                _API, "POST", f"{self._path}:testIamPermissions", body={"permissions": [_WRITE]}
            )
            if _WRITE not in held.get("permissions", ()):
                raise GoogleError(f"The account has no permission {_WRITE} on the table {self.name}", "permission")

    def load(self, batch: bytes, what: str, gzipped_rows: Callable[[], bytes]) -> bool:
        """Whether the rows were new. BigQuery runs no job id twice, and ours follows from the table and the batch."""
        client = self._client
        if client.task.check_mode and not self._found:
            return True
        self._found = self._found or self._create()
        digest = hashlib.sha256(f"{self.name} {self._found['creationTime']} ".encode() + batch).hexdigest()[:40]
        pauses = client.pauses()
        for number in range(1, _MOST_JOBS + 1):
            job_id = f"scalebench_{digest}_{number}"
            if new := self._status(job_id) is None:
                if client.task.check_mode:
                    return True
                self._start(job_id, gzipped_rows())
            error = self._error(job_id, what)
            if not error:
                return new
            if new:
                message = f"Cannot load {what} into {self.name} (job {job_id}): {error.get('message')}"
                if error.get("reason") not in _PASSING:
                    raise GoogleError(message, _KINDS.get(error.get("reason", ""), "failed"))
                client.pause(next(pauses), f"BigQuery to take {what}", message)
        raise GoogleError(f"{_MOST_JOBS} jobs failed to load {what} into {self.name}: {error.get('message')}", "failed")

    def _create(self) -> Json:
        fields = [{"name": name, "type": kind, "mode": "NULLABLE"} for name, kind in self._columns.items()]
        body = {"tableReference": self._reference, "schema": {"fields": fields}}
        self._post_once(f"{self._dataset}/tables", body=body)
        return self._client.request(_API, "GET", self._path)

    def _start(self, job_id: str, rows: bytes) -> None:
        job = {
            "jobReference": {"projectId": self._client.project, "jobId": job_id, "location": self._location},
            "configuration": {
                "load": {
                    "destinationTable": self._reference,
                    "sourceFormat": "NEWLINE_DELIMITED_JSON",
                    "createDisposition": "CREATE_NEVER",
                    "writeDisposition": "WRITE_APPEND",
                }
            },
        }
        boundary = secrets.token_hex(16)
        head = f"--{boundary}\r\nContent-Type: application/json\r\n\r\n{json.dumps(job)}\r\n"
        head += f"--{boundary}\r\nContent-Type: application/octet-stream\r\n\r\n"
        self._post_once(
            f"upload/{self._jobs}",
            query={"uploadType": "multipart"},
            data=head.encode() + rows + f"\r\n--{boundary}--".encode(),
            headers={"Content-Type": f"multipart/related; boundary={boundary}"},
        )

    def _post_once(self, path: str, **options: object) -> None:
        """Create a resource. A 409 says that it is there: another task was first, or our own answer was lost."""
        try:
            self._client.request(_API, "POST", path, **options)
        except ApiError as error:
            if error.code != 409:
                raise

    def _status(self, job_id: str) -> Json | None:
        job = self._client.get(_API, f"{self._jobs}/{job_id}", query={"location": self._location})
        return None if job is None else dict(job["status"])

    def _error(self, job_id: str, what: str) -> Json:
        """Waits for the job. Empty if it succeeded."""
        pauses = self._client.pauses()
        while (status := self._status(job_id) or {}).get("state") != "DONE":
            seen = f"the job {job_id} is {status.get('state', 'not listed')}"
            self._client.pause(next(pauses), f"BigQuery to load {what}", seen)
        return dict(status.get("errorResult", {}))


def _misfit(table: Json, columns: Mapping[str, str]) -> str | None:
    if table.get("type", "TABLE") != "TABLE":
        return f"it is of the type {table['type']}"
    fields = {each["name"].lower(): each for each in table.get("schema", {}).get("fields", ())}
    if absent := sorted(columns.keys() - fields.keys()):
        return f"it is missing the columns {', '.join(absent)}"
    for name, field in fields.items():
        if name not in columns:
            if field.get("mode") == "REQUIRED":
                return f"it requires the column {name}"
        elif field["type"] not in (columns[name], *_ALSO.get(columns[name], ()), *_ALSO.get(name, ())):
            return f"its column {name} is {field['type']} and not {columns[name]}"
        elif field.get("mode") == "REPEATED":
            return f"its column {name} is repeated"
    return None
