"""Compute Engine's project, regions and machine types. By default every quota is ample."""

import re

from ..errors import not_found
from ..gke_defaults import PROJECT_NUMBER

DEFAULT_ACCOUNT = f"{PROJECT_NUMBER}-compute@developer.gserviceaccount.com"
REGIONAL = ("CPUS", "N2_CPUS", "INSTANCES", "IN_USE_ADDRESSES", "SSD_TOTAL_GB", "DISKS_TOTAL_GB", "NVIDIA_T4_GPUS")


class Quotas:
    def __init__(self):
        self.limits = dict.fromkeys(REGIONAL, 100_000)
        self.usage = {}
        self.not_offered = set()  # {(zone, machine type)}

    def _listed(self, *, everywhere):
        return [
            {"metric": metric, "limit": float(limit), "usage": float(self.usage.get(metric, 0))}
            for metric, limit in self.limits.items()
            if metric.endswith("_ALL_REGIONS") == everywhere
        ]

    def project(self, request):
        return {"defaultServiceAccount": DEFAULT_ACCOUNT, "quotas": self._listed(everywhere=True)}

    def region(self, request):
        root = f"https://www.googleapis.com/compute/v1/projects/{request.params['project']}/zones"
        zones = [f"{root}/{request.params['region']}-{letter}" for letter in "abc"]
        return {"zones": zones, "quotas": self._listed(everywhere=False)}

    def machine_type(self, request):
        name = request.params["machineType"]
        if name in ("e2-micro", "e2-small", "e2-medium"):
            return {"name": name, "guestCpus": 2, "isSharedCpu": True}
        size = re.fullmatch(r"\w+-(?:standard|highcpu|highmem)-(\d+)", name)
        if not size or (request.params["zone"], name) in self.not_offered:
            raise not_found(name)
        gpus = [{"guestAcceleratorType": "nvidia-l4", "guestAcceleratorCount": 1}]
        return {"name": name, "guestCpus": int(size[1])} | ({"accelerators": gpus} if name.startswith("g2-") else {})


def install(google):
    quotas = Quotas()
    google.route("compute.projects.get", quotas.project)
    google.route("compute.regions.get", quotas.region)
    google.route("compute.machineTypes.get", quotas.machine_type)
    return quotas
