"""BigQuery: datasets, tables, and load jobs that take `seconds` and then append all their rows or none."""

import email
import gzip
import json

from .. import discovery
from ..errors import Refusal, not_found

TYPES = {"STRING": str, "FLOAT": int | float, "TIMESTAMP": int | float, "BOOLEAN": bool}


class BigQuery:
    def __init__(self, google):
        self.google = google
        self.datasets = {}  # {"project.dataset": location}
        self.tables, self.rows = {}, {}  # by "project.dataset.table"
        self.jobs = {}  # by project, location and id
        self.denied = set()  # permissions
        self.failures = []  # the reasons with which the next jobs fail
        self.seconds = 0
        self._running = []

    def _need(self, permission):
        if permission in self.denied:
            raise Refusal(403, f"Access Denied: User does not have {permission} permission.")

    def _dataset(self, ids):
        if (name := f"{ids['projectId']}.{ids['datasetId']}") not in self.datasets:
            raise not_found(f"Dataset {name}")
        return name

    def _table(self, ids):
        if (name := f"{self._dataset(ids)}.{ids['tableId']}") not in self.tables:
            raise not_found(f"Table {name}")
        return name

    def add_table(self, name, fields):
        created = str(round(self.google.now() * 1000))
        self.tables[name], self.rows[name] = (
            {"type": "TABLE", "schema": {"fields": fields}, "creationTime": created},
            [],
        )
        return self.tables[name]

    def insert_table(self, request):
        self._need("bigquery.tables.create")
        if (name := f"{self._dataset(request.params)}.{request.body['tableReference']['tableId']}") in self.tables:
            raise Refusal(409, f"Already Exists: Table {name}")
        return self.add_table(name, request.body["schema"]["fields"])

    def insert_job(self, request):
        self._need("bigquery.jobs.create")
        if request.body:
            assert request.body["configuration"]["dryRun"]
            if request.body["configuration"]["query"]["query"].startswith("CREATE TABLE"):
                self._need("bigquery.tables.create")
            return request.body | {"status": {"state": "DONE"}}
        assert request.query["uploadType"] == "multipart"
        message = email.message_from_bytes(
            f"Content-Type: {request.headers['content-type']}\n\n".encode() + request.data
        )
        head, data = (part.get_payload(decode=True) for part in message.get_payload())
        job = json.loads(head)
        assert list(discovery.faults("bigquery", {"$ref": "Job"}, job, "job")) == []
        reference, load = job["jobReference"], job["configuration"]["load"]
        assert (load["sourceFormat"], load["writeDisposition"]) == ("NEWLINE_DELIMITED_JSON", "WRITE_APPEND")
        assert reference["location"] == self.datasets[self._dataset(load["destinationTable"])]
        if (key := (request.params["projectId"], reference["location"], reference["jobId"])) in self.jobs:
            raise Refusal(409, f"Already Exists: Job {reference['jobId']}")
        self._need("bigquery.tables.updateData")
        rows = [json.loads(line) for line in gzip.decompress(data).splitlines()]
        self.jobs[key] = job | {"status": {"state": "RUNNING"}}
        self._running.append((self.google.now() + self.seconds, key, self._table(load["destinationTable"]), rows))
        return self.jobs[key]

    def get_job(self, request):
        key = (request.params["projectId"], request.query.get("location", "US"), request.params["jobId"])
        if key not in self.jobs:
            raise not_found(f"Job {key[2]}")
        return self.jobs[key]

    def catch_up(self):
        while self._running and self._running[0][0] <= self.google.now():
            _, key, table, rows = self._running.pop(0)
            types = {each["name"]: TYPES[each["type"]] for each in self.tables[table]["schema"]["fields"]}
            fits = all(isinstance(value, types.get(name, ())) for row in rows for name, value in row.items())
            status = self.jobs[key]["status"] = {"state": "DONE"}
            if reason := self.failures.pop(0) if self.failures else None if fits else "invalid":
                status["errorResult"] = {"reason": reason, "message": f"The job ended with {reason}."}
            else:
                self.rows[table] += rows


def install(google):
    service = BigQuery(google)
    google.before_request.append(service.catch_up)
    google.route("bigquery.datasets.get", lambda r: {"location": service.datasets[service._dataset(r.params)]})
    google.route("bigquery.tables.get", lambda r: service.tables[service._table(r.params)])
    google.route("bigquery.tables.insert", service.insert_table)
    google.route(
        "bigquery.tables.testIamPermissions", lambda r: {"permissions": list({*r.body["permissions"]} - service.denied)}
    )
    google.route("bigquery.jobs.insert", service.insert_job)
    google.route("bigquery.jobs.get", service.get_job)
    return service
