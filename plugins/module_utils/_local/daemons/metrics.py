"""Serves metrics.k8s.io from the kubelets' readings, to the API server alone, which authorises the callers."""

from __future__ import annotations

import json
import re
import ssl
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NoReturn
from urllib.parse import parse_qsl, urlencode, urlsplit

from .readings import History, Key, Reading, Usage, parse
from .rest import FAILURES, Object, RefusedError, Rest

GROUP, VERSION = "metrics.k8s.io", "v1beta1"
API_VERSION = f"{GROUP}/{VERSION}"
KINDS = {"nodes": "NodeMetrics", "pods": "PodMetrics"}
_ROUTE = re.compile(rf"/apis/{API_VERSION}(?:/namespaces/([^/]+)(?=/pods))?/(nodes|pods)(?:/([^/]+))?")
# No `delete` among the verbs, so the deletion of a namespace does not wait for us.
_DISCOVERY = {
    "kind": "APIResourceList",
    "apiVersion": "v1",
    "groupVersion": API_VERSION,
    "resources": [
        {"name": name, "singularName": "", "namespaced": name == "pods", "kind": kind, "verbs": ["get", "list"]}
        for name, kind in KINDS.items()
    ],
}


def scrape_forever(api: Rest, history: History, resolution: float) -> NoReturn:
    def scrape(node: Object) -> dict[Key, Reading]:
        name, status = node["metadata"]["name"], node["status"]
        address = next((each["address"] for each in status.get("addresses", ()) if each["type"] == "InternalIP"), None)
        if not address:
            return {}
        try:
            with api.open(
                "/metrics/resource", at=(address, status["daemonEndpoints"]["kubeletEndpoint"]["Port"])
            ) as page:
                return parse(page.read().decode(), name)
        except FAILURES as error:
            print(f"kubelet of {name}: {error!r}", flush=True)
            return {}

    nodes: list[Object] = []
    began = time.monotonic()
    while True:
        try:
            nodes = api.json("/api/v1/nodes?resourceVersion=0")["items"]
        except FAILURES as error:
            print(f"API server: {error!r}", flush=True)
        with ThreadPoolExecutor() as pool:
            history.store({key: reading for batch in pool.map(scrape, nodes) for key, reading in batch.items()})
        time.sleep(resolution - (time.monotonic() - began) % resolution)


def _timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _quantities(usage: Usage) -> Object:
    return {"cpu": f"{round(usage.cores * 1e9)}n", "memory": f"{usage.memory_bytes // 1024}Ki"}


def render(plural: str, metadata: Object, containers: dict[str, Usage]) -> Object:
    earliest = min(containers.values(), key=lambda usage: usage.at)
    identity = {key: metadata[key] for key in ("name", "namespace", "labels") if key in metadata}
    common = {
        "kind": KINDS[plural],
        "apiVersion": API_VERSION,
        "metadata": identity | {"creationTimestamp": _timestamp(time.time())},
        "timestamp": _timestamp(earliest.at),
        "window": f"{earliest.window:.3f}s",
    }
    if plural == "nodes":
        return common | {"usage": _quantities(earliest)}
    return common | {"containers": [{"name": name, "usage": _quantities(each)} for name, each in containers.items()]}


def failure(code: int, reason: str, message: str) -> tuple[int, Object]:
    status = {"kind": "Status", "apiVersion": "v1", "status": "Failure"}
    return code, status | {"code": code, "reason": reason, "message": message}


def answer(api: Rest, history: History, target: str) -> tuple[int, Object]:
    url = urlsplit(target)
    path, query = url.path.rstrip("/"), dict(parse_qsl(url.query))
    if path == f"/apis/{API_VERSION}":
        return 200, _DISCOVERY
    if not (route := _ROUTE.fullmatch(path)):
        return failure(404, "NotFound", "the server could not find the requested resource")
    if query.get("watch") in ("true", "1"):
        return failure(405, "MethodNotAllowed", "metrics cannot be watched")
    namespace, plural, name = route.groups()
    # The API server applies the selectors.
    fields = [query.get("fieldSelector"), name and f"metadata.name={name}", plural == "pods" and "status.phase=Running"]
    selectors = {"labelSelector": query.get("labelSelector", ""), "fieldSelector": ",".join(f for f in fields if f)}
    scope = f"/namespaces/{namespace}" if namespace else ""
    try:
        selected = api.json(f"/api/v1{scope}/{plural}?resourceVersion=0&{urlencode(selectors)}")["items"]
    except FAILURES as error:
        if isinstance(error, RefusedError) and error.code == 400:
            return 400, json.loads(error.body)
        return failure(503, "ServiceUnavailable", f"could not list {plural}: {error!r}")
    usage = history.usage()
    items = [
        render(plural, metadata, containers)
        for metadata in (each["metadata"] for each in selected)
        if (containers := usage.get((metadata.get("namespace", ""), metadata["name"])))
    ]
    if not name:
        return 200, {"kind": f"{KINDS[plural]}List", "apiVersion": API_VERSION, "metadata": {}, "items": items}
    return (200, items[0]) if items else failure(404, "NotFound", f'{KINDS[plural].lower()}.{GROUP} "{name}" not found')


def main(settings: Object) -> None:
    api, history = Rest(settings), History(settings["resolution"])

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True
        timeout = 120

        def do_GET(self) -> None:
            code, document = answer(api, history, self.path)
            body = json.dumps(document).encode()
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=settings["callers_ca"])
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(settings["cert"], settings["key"])
    server = ThreadingHTTPServer((settings["host"], settings["listen"]), Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # In the main thread, so that a fault ends the process and it is restarted, instead of serving old figures.
    scrape_forever(api, history, settings["resolution"])


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
