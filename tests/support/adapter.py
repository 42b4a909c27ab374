"""Serves custom and external metrics to a local cluster, with values that a test gives. The HPA reads them for real."""

import json
import re
import ssl
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from ipaddress import IPv4Address
from urllib.parse import parse_qs, urlsplit

from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import KubeError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import PODS, SERVICES, Selection
from ansible_collections.scalebench.kube.plugins.module_utils._local.pki import CLUSTER_CA, Pki
from ansible_collections.scalebench.kube.plugins.module_utils._local.wait import Waiter
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.load import Server

EXTERNAL, CUSTOM = "external.metrics.k8s.io/v1beta1", "custom.metrics.k8s.io/v1beta2"
_NAME = "test-adapter"
_API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"
_SLICES = "/apis/discovery.k8s.io/v1/namespaces/kube-system/endpointslices"


def host_address(cluster):
    """This machine, as the cluster sees it. `cluster` is what `local_cluster` returned."""
    return str(IPv4Address(urlsplit(cluster["server"]).hostname) + 1)


def client_of(kubeconfig):
    return Client.from_params({"kubeconfig": kubeconfig}, Task())


class Adapter:
    """Use as a context manager. Each dictionary holds functions that give a value, or None for a failure.

    external[namespace, metric]()
    pods[namespace, metric](pod_name)
    objects[namespace, plural, name, metric]()
    """

    def __init__(self, client, address, directory):
        self.external, self.pods, self.objects = {}, {}, {}
        self._client, self._address = client, address
        self._pki = Pki(directory / "adapter")
        self._created = []

    def __enter__(self):
        self._pki.new_authority(CLUSTER_CA)
        self._pki.issue(_NAME, _NAME, hosts=[_NAME])
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(self._pki.cert(_NAME), self._pki.key(_NAME))
        self._server = Server((self._address, 0), _Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self._server.answer = self._answer
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self._register()
        return self

    def __exit__(self, *exception):
        for path in reversed(self._created):  # While an APIService is unavailable, no namespace can be deleted.
            with suppress(KubeError):
                self._client.once("DELETE", path)
        self._server.shutdown()
        self._server.server_close()

    def _create(self, path, name, **fields):
        metadata = {"name": name, "labels": {"kubernetes.io/service-name": _NAME}}
        self._client.once("POST", path, body={"metadata": metadata, **fields})
        self._created.append(f"{path}/{name}")

    def _register(self):
        port = self._server.server_port
        ports = [{"name": "https", "port": port}]
        self._create(SERVICES.path("kube-system"), _NAME, spec={"ports": ports})
        endpoints = [{"addresses": [self._address], "conditions": {"ready": True}}]
        self._create(_SLICES, _NAME, addressType="IPv4", ports=ports, endpoints=endpoints)
        for api in (EXTERNAL, CUSTOM):
            group, version = api.split("/")
            service = {"namespace": "kube-system", "name": _NAME, "port": port}
            spec = {"group": group, "version": version, "service": service, "insecureSkipTLSVerify": True}
            self._create(
                _API_SERVICES, f"{version}.{group}", spec=spec | {"groupPriorityMinimum": 100, "versionPriority": 100}
            )
        Waiter(self._client.task, 60).until("the adapter", self._unavailable)

    def _unavailable(self):
        try:
            for api in (EXTERNAL, CUSTOM):
                self._client.once("GET", f"/apis/{api}")
        except KubeError as error:
            return str(error)
        return None

    def _answer(self, path, query):
        if path in (f"/apis/{EXTERNAL}", f"/apis/{CUSTOM}"):
            resources = [{"name": "any", "singularName": "", "namespaced": True, "kind": "List", "verbs": ["get"]}]
            return {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": path[6:], "resources": resources}
        if found := re.fullmatch(rf"/apis/{EXTERNAL}/namespaces/([^/]+)/([^/]+)", path):
            items = [{"metricName": found[2], "metricLabels": {}, **_value(self.external[found.groups()]())}]
            return {"kind": "ExternalMetricValueList", "apiVersion": EXTERNAL, "metadata": {}, "items": items}
        if found := re.fullmatch(rf"/apis/{CUSTOM}/namespaces/([^/]+)/([^/]+)/([^/]+)/([^/]+)", path):
            items = list(self._custom(*found.groups(), query.get("labelSelector", [None])[0]))
            return {"kind": "MetricValueList", "apiVersion": CUSTOM, "metadata": {}, "items": items}
        raise KeyError(path)

    def _custom(self, namespace, plural, name, metric, labels):
        if name in ("*", "%2A"):
            pods, _ = self._client.list(Selection(PODS, namespace, labels=labels))
            values = {pod["metadata"]["name"]: self.pods[namespace, metric](pod["metadata"]["name"]) for pod in pods}
            values = {pod: value for pod, value in values.items() if value is not None}
        else:
            values = {name: self.objects[namespace, plural, name, metric]()}
        for each, value in values.items():
            yield {
                "describedObject": {"namespace": namespace, "name": each},
                "metric": {"name": metric},
                **_value(value),
            }


def _value(number):
    if number is None:
        raise KeyError("no value")
    return {"timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), "value": f"{round(number * 1000)}m"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1  # One packet for each answer.

    def do_GET(self):
        url = urlsplit(self.path)
        try:
            status, answer = 200, self.server.answer(url.path, parse_qs(url.query))
        except KeyError as error:
            status = 404
            answer = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": 404, "message": str(error)}
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
