"""Holds what a cluster needs against what is free of the region's and the project's quotas."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..client import Client, Json
from . import demand
from .demand import Machine, Need
from .findings import Findings

_ADVICE = "Ask for more under IAM & Admin > Quotas, or for fewer or smaller machines."
_NOT_LISTED = "Compute Engine's API does not list it, so look it up under IAM & Admin > Quotas."


class Quotas:
    def __init__(self, client: Client, region: str, findings: Findings, *, is_new: bool) -> None:
        self._client, self._region, self._findings, self._is_new = client, region, findings, is_new
        self._root = f"compute/v1/projects/{client.project}"

    def check(self, params: Mapping[str, Any], project: Json) -> list[Json]:
        """Returns a row for each quota that the cluster draws on."""
        region = self._client.request("compute", "GET", f"{self._root}/regions/{self._region}")
        zones = [url.rpartition("/")[2] for url in region.get("zones", ())]
        needs = self._needs(params, zones)
        # A project lists some of the regional names too, with other limits.
        known = {each["metric"]: each for each in project.get("quotas", ()) if each["metric"].endswith("_ALL_REGIONS")}
        known |= {each["metric"]: each for each in region.get("quotas", ())}
        rows = []
        for metric in dict.fromkeys(need.metric for need in needs):
            # A project that lists no quota for all regions has none.
            if metric in known or not metric.endswith("_ALL_REGIONS"):
                rows.append(self._judge([need for need in needs if need.metric == metric], known.get(metric)))
        return rows

    def _needs(self, params: Mapping[str, Any], zones: Sequence[str]) -> list[Need]:
        pods, pools = params["pods"], params["node_pools"]
        needs = demand.of_autopilot(pods) if pods and not pools else []
        for pool in pools:
            with self._findings.checking(f"The quotas for the pool {pool['name']}"):
                if machine := self._machine(pool, zones):
                    needs += demand.of_pool(pool, machine, pods)
        if balancers := params["load_balancers"]:
            needs.append(Need("IN_USE_ADDRESSES", balancers, balancers, of_nodes=False))
        return needs

    def _machine(self, pool: Mapping[str, Any], zones_of_region: Sequence[str]) -> Machine | None:
        """None if no zone offers it. Where the pool names no zones, GKE picks some of the region's."""
        name = pool["machine_type"]
        if custom := re.search(r"custom-(\d+)-", name):
            return Machine(int(custom[1]))
        if re.match(r"e2-custom-(micro|small|medium)-", name):
            return Machine(2, shared=True)
        found = {
            zone: self._client.get("compute", f"{self._root}/zones/{zone}/machineTypes/{name}")
            for zone in pool["zones"] or zones_of_region
        }
        offered = next(filter(None, found.values()), None)
        if absent := [zone for zone, each in found.items() if each is None]:
            text = f"There is no machine type {name} in {', '.join(absent)}. Choose another type or zone."
            self._findings.add("invalid", text, certain=self._is_new and bool(pool["zones"] or not offered))
        if offered is None:
            return None
        gpus = [
            (each["guestAcceleratorType"], each["guestAcceleratorCount"]) for each in offered.get("accelerators", ())
        ]
        return Machine(offered["guestCpus"], offered.get("isSharedCpu", False), gpus[0] if gpus else None)

    def _judge(self, needs: Sequence[Need], quota: Json | None) -> Json:
        metric = needs[0].metric
        start, peak = sum(need.start for need in needs), sum(need.peak for need in needs)
        row = {"metric": metric, "start": start, "peak": peak, "limit": None, "free": None}
        title = metric if metric.endswith("_ALL_REGIONS") else f"{metric} in {self._region}"
        wanted = f"The cluster needs {start:g} to start, and up to {peak:g} at its peak."
        if quota is None:
            self._findings.unchecked.append(f"The quota of {title}: {_NOT_LISTED} {wanted}")
            return row
        limit = quota.get("limit", 0)
        if limit < 0:  # Unlimited.
            return row
        free = max(limit - quota.get("usage", 0), 0)
        # The usage already includes the nodes of a cluster that exists.
        in_use = 0 if self._is_new else sum(need.start for need in needs if need.of_nodes)
        if peak - in_use > free:
            cannot_start = self._is_new and sum(need.start for need in needs if need.certain) > free
            text = f"The quota of {title} has {free:g} of {limit:g} free. {wanted} {_ADVICE}"
            self._findings.add("quota", text, certain=cannot_start)
        return row | {"limit": limit, "free": free}
