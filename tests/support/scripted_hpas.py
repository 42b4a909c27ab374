"""Random HPAs under the real controller, with scripted metrics. Each decision is held against tune/rules.py.

Only the HPA controller runs, so the pods stay as they were made, whatever the replicas are. It asks this file's
metrics server at each sync, which notes the replicas of that moment: the outcome of the sync before.

The server holds each answer back until an even number of ticks, and every window and period is an odd number of them.
So no decision depends on less than a tick of the controller's clock. Where a busy machine made the controller later
than that, the decisions that remember that sync are not judged, whatever they were.
"""

import json
import math
import random
import re
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model import hpa_spec
from ansible_collections.scalebench.kube.plugins.module_utils._bench.tune import rules
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import HPAS, PODS, SERVICES
from ansible_collections.scalebench.kube.plugins.module_utils._local.pki import CLUSTER_CA, Pki
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.control_plane import ControlPlane
from tests.support.load import Server

_SYNC_PERIOD = 0.3
_PUNCTUAL_TICKS = 0.95
_DEFAULT_DOWN_TICKS = 7
RESOURCE, CUSTOM, EXTERNAL = (
    "metrics.k8s.io/v1beta1",
    "custom.metrics.k8s.io/v1beta2",
    "external.metrics.k8s.io/v1beta1",
)
_GATE = "--feature-gates=HPAConfigurableTolerance=true"
_API_FLAGS = (
    _GATE,
    "--enable-aggregator-routing=false",  # Only then may an APIService be on loopback.
    "--enable-priority-and-fairness=false",  # The answers that are held back would use up the controller's share.
)
_CONTROLLER_FLAGS = (
    _GATE,
    "--controllers=horizontal-pod-autoscaler-controller,serviceaccount-controller",
    f"--horizontal-pod-autoscaler-sync-period={_SYNC_PERIOD}s",
    "--concurrent-horizontal-pod-autoscaler-syncs=200",
)
_DEPLOYMENTS = "/apis/apps/v1/namespaces/default/deployments"
_MERGE = "application/merge-patch+json"
# Of a pod: its phase, whether it is Ready, and how many seconds ago it started and its readiness changed.
_STATES = {
    "ready": ("Running", True, 60, 40),
    "old": ("Running", True, 3600, 40),
    "starting": ("Running", False, 60, 60),
    "never ready": ("Running", False, 3600, 3600),
    "unready again": ("Running", False, 3600, 40),
    "pending": ("Pending", False, 60, 60),
    "failed": ("Failed", False, 60, 40),
    "terminating": ("Running", True, 60, 40),
}


@dataclass
class Sync:
    asked: float
    at: float  # When it was answered.
    replicas: int  # Before its decision.
    # For each metric, None if it fails. Otherwise a total, or by pod a reading and whether its window is since Ready.
    readings: list


@dataclass
class Scene:
    name: str
    rng: random.Random
    request: int  # Millicores.
    replicas: int
    status_replicas: int
    pods: dict  # A state by name.
    spec: dict
    tick: int  # Seconds.
    offset: float
    level: float = 1
    began: float = 0
    syncs: list = field(default_factory=list)


def _stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _draw_metric(rng, kind, name):
    if kind in ("utilization", "cpu"):
        percent = {"type": "Utilization", "averageUtilization": rng.choice([30, 50, 70, 80, 100, 150])}
        target = percent if kind == "utilization" else {"type": "AverageValue", "averageValue": "200m"}
        return {"type": "Resource", "resource": {"name": "cpu", "target": target}}
    target = {"type": "Value", "value": "700m"} if kind == "value" else {"type": "AverageValue", "averageValue": "700m"}
    source = "Pods" if kind == "pods" else "External"
    return {"type": source, source.lower(): {"metric": {"name": name}, "target": target}}


def _draw_rules(rng, tick):
    def policy():
        kind, values = rng.choice([("Pods", [1, 2, 4, 9]), ("Percent", [10, 25, 50, 100, 300])])
        return {"type": kind, "value": rng.choice(values), "periodSeconds": tick * rng.choice([1, 3, 5, 9, 15])}

    every = {
        "stabilizationWindowSeconds": tick * rng.choice([0, 0, 0, 3, 5, 11]),
        "selectPolicy": rng.choice([*["Max", "Min"] * 6, "Disabled"]),
        "policies": [policy() for _ in range(rng.randint(1, 3))],
    }
    tolerance = {"tolerance": rng.choice(["0", "50m", "250m"])} if rng.random() < 0.3 else {}
    return {key: value for key, value in every.items() if rng.random() < 0.75} | tolerance


def draw(seed, number, tick):
    rng, name = random.Random(f"{seed} {number}"), f"scene-{number}"
    kinds = [rng.choice(["utilization", "utilization", "utilization", "cpu", "pods", "average", "value"])]
    kinds += [rng.choice(["pods", "average"])] * (rng.random() < 0.25)
    spec = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
        "minReplicas": rng.choice([1, 1, 2, 3]),
        "maxReplicas": rng.choice([8, 20, 60]),
        "metrics": [_draw_metric(rng, kind, f"{name}.{index}") for index, kind in enumerate(kinds)],
    }
    if rng.random() < 0.8:
        spec["behavior"] = {
            key: _draw_rules(rng, tick) for key in rng.choice([["scaleUp"], *[["scaleUp", "scaleDown"]] * 4])
        }
    states = ["ready", *rng.choices(list(_STATES), [10, 3, 1, 1, 1, 1, 1, 1], k=rng.randint(1, 7))]
    pods = {f"{name}-{index}": state for index, state in enumerate(states)}
    request, replicas = rng.choice([30, 100, 250]), rng.randint(1, 10)
    return Scene(name, rng, request, replicas, rng.randint(1, 9), pods, spec, tick, rng.uniform(0, 2 * tick))


def _target(metric):
    """In thousandths or in percent, and whether it is the latter."""
    value = hpa_spec.details(metric)["target"][hpa_spec.value_field(metric)]
    return (value, True) if isinstance(value, int) else (int(value.removesuffix("m")), False)


def _draw_readings(scene, metric):
    """Often right at the edge of the tolerance, where rounding decides."""
    rng, (target, is_percent) = scene.rng, _target(metric)
    if rng.random() < 0.04:
        return None
    is_edge = rng.random() < 0.2
    mean = target * (scene.request / 100 if is_percent else 1) * (rng.choice([0.9, 1, 1.1]) if is_edge else scene.level)
    if metric["type"] == "External":
        return round(mean * (scene.status_replicas if hpa_spec.value_field(metric) == "averageValue" else 1))
    spread = 0 if is_edge else 0.3
    present = (name for name in scene.pods if rng.random() > 0.08)
    return {name: (round(mean * rng.uniform(1 - spread, 1 + spread)), rng.random() > 0.1) for name in present}


def _next_on_the_grid(scene):
    """Waits for that moment. Each scene's grid has another offset, which spreads the controller's work."""
    grid = 2 * scene.tick
    at = math.ceil((time.monotonic() - scene.offset) / grid) * grid
    time.sleep(max(at + scene.offset - time.monotonic(), 0))
    return at


class Scripted:
    def __init__(self, client, scenes):
        self._client, self._scenes = client, {scene.name: scene for scene in scenes}
        self._began = int(time.time()) + 1000  # So that the young pods stay young to the end.

    def create(self, scene):
        labels, name, post = {"scene": scene.name}, scene.name, self._send
        container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": f"{scene.request}m"}}}
        template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
        spec = {"replicas": scene.replicas, "selector": {"matchLabels": labels}, "template": template}
        post("POST", _DEPLOYMENTS, {"metadata": {"name": name}, "spec": spec})
        post("PATCH", f"{_DEPLOYMENTS}/{name}/status", {"status": {"replicas": scene.status_replicas}})
        for pod, state in scene.pods.items():
            phase, ready, started, changed = _STATES[state]
            metadata = {"name": pod, "labels": labels, "finalizers": ["example.com/stay"]}
            post("POST", PODS.path("default"), {"metadata": metadata, "spec": template["spec"]})
            condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": _stamp(self._began - changed)}
            status = {"phase": phase, "startTime": _stamp(self._began - started), "conditions": [condition]}
            post("PATCH", f"{PODS.path('default', pod)}/status", {"status": status})
            if state == "terminating":
                post("DELETE", PODS.path("default", pod), None)

    def start(self, scene):
        """The controller notes the first replicas before it asks for a metric. That too should be near the grid."""
        scene.began = _next_on_the_grid(scene)
        self._send("POST", HPAS.path("default"), {"metadata": {"name": scene.name}, "spec": scene.spec})

    def _send(self, method, path, body):
        options = {"content_type": _MERGE} if method == "PATCH" else {}
        return self._client.request(method, path, self._client.task.deadline(60), body=body, **options)

    def answer(self, path, query):
        """None for a failure."""
        if (api := path.removeprefix("/apis/")) in (RESOURCE, CUSTOM, EXTERNAL):
            resources = [{"name": "any", "singularName": "", "namespaced": True, "kind": "List", "verbs": ["get"]}]
            return {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api, "resources": resources}
        found = re.search(r"(scene-\d+)(?:\.(\d))?", path + "".join(query.get("labelSelector", ())))
        if not found:
            return None
        scene, index = self._scenes[found[1]], int(found[2] or 0)
        if index == 0:
            self._begin_sync(scene)
        readings = scene.syncs[-1].readings[index]
        return None if readings is None else self._document(api, readings)

    def _begin_sync(self, scene):
        asked = time.monotonic() - scene.offset
        replicas = self._send("GET", f"{_DEPLOYMENTS}/{scene.name}/scale", None)["spec"]["replicas"]
        if scene.rng.random() < 0.5:
            scene.level = math.exp(scene.rng.uniform(-2, 2))
        readings = [_draw_readings(scene, metric) for metric in scene.spec["metrics"]]
        scene.syncs.append(Sync(asked, _next_on_the_grid(scene), replicas, readings))

    def _document(self, api, readings):
        now = _stamp(time.time())
        if api.startswith(EXTERNAL):
            items = [{"metricName": "any", "metricLabels": {}, "timestamp": now, "value": f"{readings}m"}]
            return {"kind": "ExternalMetricValueList", "apiVersion": EXTERNAL, "metadata": {}, "items": items}
        if api.startswith(CUSTOM):
            items = [
                {"describedObject": {"name": pod}, "metric": {"name": "any"}, "timestamp": now, "value": f"{value}m"}
                for pod, (value, _) in readings.items()
            ]
            return {"kind": "MetricValueList", "apiVersion": CUSTOM, "metadata": {}, "items": items}
        items = [
            {
                "metadata": {"name": pod},
                "timestamp": _stamp(self._began),
                "window": "40s" if since_ready else "41s",
                "containers": [{"name": "app", "usage": {"cpu": f"{value}m"}}],
            }
            for pod, (value, since_ready) in readings.items()
        ]
        return {"kind": "PodMetricsList", "apiVersion": RESOURCE, "metadata": {}, "items": items}

    def register(self, port):
        service = {"type": "ExternalName", "externalName": "localhost"}
        self._send("POST", SERVICES.path("default"), {"metadata": {"name": "metrics"}, "spec": service})
        for api in (RESOURCE, CUSTOM, EXTERNAL):
            group, version = api.split("/")
            spec = {"group": group, "version": version, "groupPriorityMinimum": 100, "versionPriority": 100}
            spec |= {
                "service": {"namespace": "default", "name": "metrics", "port": port},
                "insecureSkipTLSVerify": True,
            }
            body = {"metadata": {"name": f"{version}.{group}"}, "spec": spec}
            self._send("POST", "/apis/apiregistration.k8s.io/v1/apiservices", body)

    def unavailable(self):
        try:
            for api in (RESOURCE, CUSTOM, EXTERNAL):
                self._client.once("GET", f"/apis/{api}")
        except KubeError as error:
            return str(error)
        return None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # One packet for each answer.

    def do_GET(self):
        url = urlsplit(self.path)
        answer = self.server.answer(unquote(url.path), parse_qs(url.query))
        body = json.dumps(answer or {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 404}).encode()
        self.send_response(200 if answer else 404)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def _serve(directory, answer):
    pki = Pki(directory / "metrics-pki")
    pki.new_authority(CLUSTER_CA)
    pki.issue("metrics", "metrics", hosts=["localhost"])
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pki.cert("metrics"), pki.key("metrics"))
    server = Server(("127.0.0.1", 0), _Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.answer, server.handle_error = answer, lambda *args: None  # The API server is killed in mid-request.
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    return server


def play(directory, seed, hpas, decisions_each, tick=1):
    """Returns the scenes with their syncs. `tick` must divide the default policies' period of 15 s."""
    scenes = [draw(seed, number, tick) for number in range(hpas)]
    window = f"--horizontal-pod-autoscaler-downscale-stabilization={_DEFAULT_DOWN_TICKS * tick}s"
    plane = ControlPlane(directory, api_flags=_API_FLAGS, controller_flags=(*_CONTROLLER_FLAGS, window))
    plane.start()
    try:
        scripted = Scripted(Client(Connection(kubeconfig=str(plane.kubeconfig), use_environment=False), Task()), scenes)
        with _serve(directory, scripted.answer) as server, ThreadPoolExecutor(hpas) as pool:
            scripted.register(server.server_port)
            for scene in scenes:
                scripted.create(scene)
            Waiter(Task(), 60).until("the metrics", scripted.unavailable)
            list(pool.map(scripted.start, scenes))

            def unfinished():
                fewest = min(len(scene.syncs) for scene in scenes)
                return f"an HPA has had {fewest} syncs" if fewest <= decisions_each else None

            try:
                Waiter(Task(), 120 + 4 * tick * decisions_each).until("the decisions", unfinished)
            finally:
                server.shutdown()
    finally:
        plane.stop()
    return scenes


def _proposal(controller, scene, metric, readings, current):
    if readings is None:
        return np.array([rules.FAILED])
    target, is_percent = _target(metric)
    target, states = np.array([target]), list(scene.pods.values())

    def column(values):
        return np.array(list(values))[:, None]

    ready = column(_STATES[state][1] for state in states)
    if hpa_spec.value_field(metric) == "value":
        return controller.for_value(current, ready.sum(axis=0), np.array([readings]), target)
    if metric["type"] == "External":
        return controller.for_average(np.array([scene.status_replicas]), np.array([readings]), target)
    exists = column(state not in ("failed", "terminating") for state in states)
    running = exists & column(state != "pending" for state in states)
    values, since_ready = (column(readings.get(pod, (0, False))[part] for pod in scene.pods) for part in (0, 1))
    initializing = column(_STATES[state][2] < rules.CPU_INITIALIZATION_SECONDS for state in states)
    was_ready = ready | column(state == "unready again" for state in states)
    usable = rules.cpu_is_usable(initializing, ready, was_ready, since_ready) if metric["type"] == "Resource" else True
    groups = rules.groups(exists, running, column(pod in readings for pod in scene.pods), usable, values)
    return controller.for_pods(current, groups, target, np.array([scene.request]) if is_percent else None)


@dataclass(frozen=True)
class Decision:
    scene: str
    number: int
    before: int
    real: int
    ours: int
    is_timed: bool  # Whether the times of all syncs that it remembers are known well enough.


def decisions(scene):
    """Each starts from the real replicas. An HPA that began out of bounds has jumped to them without any metric."""
    first, replicas = scene.syncs[0], np.array([scene.replicas])
    controller = rules.Controller([scene.spec], replicas, scene.began, _DEFAULT_DOWN_TICKS * scene.tick)
    if first.replicas != scene.replicas:
        (ours,) = controller.sync(scene.began, replicas, [np.array([rules.FAILED])])
        yield Decision(scene.name, -1, scene.replicas, first.replicas, int(ours), is_timed=True)
    last_late = first.asked if first.asked - scene.began > _PUNCTUAL_TICKS * scene.tick else -math.inf
    for number, (sync, following) in enumerate(zip(scene.syncs, scene.syncs[1:], strict=False)):
        current = np.array([sync.replicas])
        pairs = zip(scene.spec["metrics"], sync.readings, strict=True)
        (ours,) = controller.sync(sync.at, current, [_proposal(controller, scene, *pair, current) for pair in pairs])
        if following.asked - _SYNC_PERIOD - sync.at > _PUNCTUAL_TICKS * scene.tick:
            last_late = following.asked
        is_timed = sync.at > last_late + controller.memory_seconds
        yield Decision(scene.name, number, sync.replicas, following.replicas, int(ours), is_timed)
