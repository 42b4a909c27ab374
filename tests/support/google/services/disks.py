"""Compute Engine's zonal and regional disks."""

import base64
import hashlib
from itertools import count

from ..errors import Refusal, not_found


def _place(request):
    return f"zones/{request.params['zone']}" if "zone" in request.params else f"regions/{request.params['region']}"


def _fingerprint(disk):
    return base64.b64encode(hashlib.sha256(repr(sorted(disk["labels"].items())).encode()).digest()[:8]).decode()


class Disks:
    def __init__(self):
        self.disks = {}  # {(place, name): disk}
        self.next_error = None  # for the next operation, which then has no effect
        self._operations = {}
        self._numbers = count(1)

    def add(self, name, place="zones/us-central1-a", labels=None, **more):
        self.disks[place, name] = {"name": name, "labels": labels or {}, "sizeGb": "10", **more}
        return self.disks[place, name]

    def _find(self, request):
        key = _place(request), request.params.get("disk") or request.params["resource"]
        if key not in self.disks:
            raise not_found(key[1])
        return self.disks[key]

    def _operation(self, effect):
        name = f"operation-{next(self._numbers)}"
        error, self.next_error = self.next_error, None
        self._operations[name] = {"name": name, "status": "DONE"} | ({"error": {"errors": [error]}} if error else {})
        if not error:
            effect()
        return {"name": name, "status": "RUNNING"}

    def get_operation(self, request):
        return self._operations[request.params["operation"]]

    def get(self, request):
        disk = self._find(request)
        return {key: value for key, value in disk.items() if value} | {"labelFingerprint": _fingerprint(disk)}

    def set_labels(self, request):
        disk = self._find(request)
        if request.body["labelFingerprint"] != _fingerprint(disk):
            message = "Labels fingerprint either invalid or resource labels have changed"
            raise Refusal(412, message, reason="conditionNotMet", old_style=True)
        return self._operation(lambda: disk.update(labels=request.body["labels"]))

    def delete(self, request):
        disk = self._find(request)
        if disk.get("users"):
            message = f"The disk resource '{disk['name']}' is already being used by '{disk['users'][0]}'"
            raise Refusal(400, message, reason="resourceInUseByAnotherResource", old_style=True)
        return self._operation(lambda: self.disks.pop((_place(request), disk["name"])))

    def list(self, request):
        key = request.query["filter"].removeprefix("labels.").removesuffix(":*")
        items = {"zones/asia-east1-a": {"warning": {"code": "NO_RESULTS_ON_PAGE"}}}
        for (place, _), disk in self.disks.items():
            if key in disk["labels"]:
                items.setdefault(place, {}).setdefault("disks", []).append(disk)
        return {"items": items}


def install(google):
    disks = Disks()
    for resource, operations in (("disks", "zoneOperations"), ("regionDisks", "regionOperations")):
        google.route(f"compute.{resource}.get", disks.get)
        google.route(f"compute.{resource}.setLabels", disks.set_labels)
        google.route(f"compute.{resource}.delete", disks.delete)
        google.route(f"compute.{operations}.get", disks.get_operation)
    google.route("compute.disks.aggregatedList", disks.list)
    return disks
