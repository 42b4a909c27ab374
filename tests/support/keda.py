"""Plays KEDA's operator: it makes a ScaledObject's HPA, and scales from and to zero. The real HPA does the rest.

It knows one trigger, `metrics-api`, whose `url` gives JSON with the number under `valueLocation`.
"""

import json
import threading
import time
from contextlib import suppress
from functools import partial
from urllib.request import ProxyHandler, build_opener

from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.scaled_object import SCALED_OBJECTS
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import HPAS, Selection, dig
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter

from tests.support.kubelet import MERGE

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_APPLY = "application/apply-patch+yaml"


def define(client, group, kind, version, **subresources):
    """A kind that takes any fields. Returns the path of its definition."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [served | {"subresources": {"status": {}, **subresources}}],
    }
    client.once("POST", DEFINITIONS, body={"metadata": {"name": f"{plural}.{group}"}, "spec": spec})
    path = f"/apis/{group}/{version}/{plural}"
    Waiter(client.task, 30).until(kind, lambda: None if client.get(path, client.task.deadline(5)) else "not served")
    return f"{DEFINITIONS}/{plural}.{group}"


def scaled_object(name, url, target, **spec):
    metadata = {"url": url, "valueLocation": "waiting", "targetValue": str(target)}
    return {
        "apiVersion": SCALED_OBJECTS.api_version,
        "kind": SCALED_OBJECTS.kind,
        "metadata": {"name": name},
        "spec": {"scaleTargetRef": {"name": name}, "triggers": [{"type": "metrics-api", "metadata": metadata}], **spec},
    }


def _read(metadata):
    with suppress(OSError), build_opener(ProxyHandler({})).open(metadata["url"], timeout=2) as answer:
        return json.load(answer)[metadata["valueLocation"]]
    return None


class Keda:
    """Use as a context manager. `adapter` serves the triggers' values to the HPA."""

    def __init__(self, client, adapter=None):
        self._client, self._adapter = client, adapter
        self._applied, self._polled_at, self._active_at = {}, {}, {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._definition = define(self._client, "keda.sh", SCALED_OBJECTS.kind, "v1alpha1")
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._over.set()
        self._thread.join()
        self._client.once("DELETE", self._definition)

    def _run(self):
        while not self._over.wait(0.2):
            with suppress(KubeError):
                for each in self._client.list(Selection(SCALED_OBJECTS))[0]:
                    with suppress(KubeError):
                        self._tend(each)

    def _tend(self, obj):
        metadata, spec = obj["metadata"], obj["spec"]
        uid, now = metadata["uid"], time.monotonic()
        if self._applied.get(uid) != (spec, metadata.get("annotations")):
            self._apply_hpa(metadata, spec)
            self._applied[uid] = (spec, metadata.get("annotations"))
        if uid not in self._polled_at or now - self._polled_at[uid] >= spec.get("pollingInterval", 30):
            self._polled_at[uid] = now
            self._poll(metadata, spec, now)

    def _apply_hpa(self, metadata, spec):
        namespace, name, trigger = metadata["namespace"], metadata["name"], spec["triggers"][0]["metadata"]
        metric = f"s0-metric-api-{trigger['valueLocation']}"
        if self._adapter:
            self._adapter.external[namespace, metric] = partial(_read, trigger)
        external = {
            "metric": {"name": metric, "selector": {"matchLabels": {"scaledobject.keda.sh/name": name}}},
            "target": {"type": "AverageValue", "averageValue": trigger["targetValue"]},
        }
        owner = {"apiVersion": SCALED_OBJECTS.api_version, "kind": SCALED_OBJECTS.kind, "controller": True}
        hpa = {
            "apiVersion": HPAS.api_version,
            "kind": HPAS.kind,
            "metadata": {
                "name": f"keda-hpa-{name}",
                "annotations": metadata.get("annotations", {}),
                "ownerReferences": [owner | {"name": name, "uid": metadata["uid"]}],
            },
            "spec": {
                "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", **spec["scaleTargetRef"]},
                "minReplicas": spec.get("minReplicaCount") or 1,
                "maxReplicas": spec.get("maxReplicaCount", 100),
                "metrics": [{"type": "External", "external": external}],
                "behavior": dig(spec, "advanced", "horizontalPodAutoscalerConfig", "behavior"),
            },
        }
        query = {"fieldManager": "keda", "force": "true"}
        self._client.once("PATCH", HPAS.path(namespace, f"keda-hpa-{name}"), body=hpa, query=query, content_type=_APPLY)

    def _poll(self, metadata, spec, now):
        namespace, name, uid = metadata["namespace"], metadata["name"], metadata["uid"]
        value = _read(spec["triggers"][0]["metadata"])
        scale = f"/apis/apps/v1/namespaces/{namespace}/deployments/{spec['scaleTargetRef']['name']}/scale"
        wanted = replicas = dig(self._client.once("GET", scale), "spec", "replicas", default=0)
        if value:
            self._active_at[uid], wanted = now, max(replicas, 1)
        elif uid not in self._active_at or now - self._active_at[uid] > spec.get("cooldownPeriod", 300):
            wanted = replicas if spec.get("minReplicaCount") else 0
        if wanted != replicas:
            self._patch(scale, spec={"replicas": wanted})
        conditions = [
            {"type": "Ready", "status": str(value is not None), "reason": "TriggerError" if value is None else "Ready"},
            {"type": "Active", "status": str(bool(value))},
        ]
        status = {"hpaName": f"keda-hpa-{name}", "conditions": conditions}
        self._patch(f"{SCALED_OBJECTS.path(namespace, name)}/status", status=status)

    def _patch(self, path, **body):
        self._client.once("PATCH", path, body=body, query={"fieldManager": "keda"}, content_type=MERGE)
