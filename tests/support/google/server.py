"""A stateful stand-in for Google's APIs on loopback.

Each file of services/ has `install(google)`, which routes methods by their discovery id. What it returns becomes
the attribute of the file's name, as in `google.container`. Requests and answers are checked against the discovery
documents. What does not fit goes to `violations`, and fails the test.
"""

import copy
import importlib
import json
import threading
import time
import traceback
from dataclasses import dataclass, field
from datetime import UTC, datetime
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from . import discovery
from .errors import Refusal
from .tokens import Tokens, pem, private_key

APIS = ("artifactregistry", "bigquery", "cloudbuild", "cloudresourcemanager", "compute", "container", "iam", "storage")


@dataclass
class Request:
    method_id: str  # or "token", or "metadata"
    verb: str
    path: str  # as at Google, without the query
    query: dict
    headers: dict  # names in lower case
    data: bytes
    params: dict = field(default_factory=dict)  # from the path
    body: dict | None = None  # the JSON, unless this is an upload
    status: int | None = None


@dataclass
class Fault:
    pattern: str
    refusal: Refusal | None  # None cuts the connection
    times: float
    skip: int
    after: bool


class Google:
    def __init__(self, directory, project="proj"):
        self.project = project
        self.requests, self.violations, self.faults = [], [], []
        self.lock = threading.RLock()  # held while a handler runs
        self.before_request = []  # functions that bring a service's state up to `now()`
        self.skew = 0.0
        self.tokens = Tokens(self.now)
        self._handlers = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.google = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}"
        self.key = {
            "type": "service_account",
            "project_id": project,
            "client_email": f"bench@{project}.iam.gserviceaccount.com",
            "private_key": pem(private_key()),
            "token_uri": f"{self.url}/token",
        }
        self.key_file = Path(directory) / "google-key.json"
        self.key_file.touch(0o600)
        self.key_file.write_text(json.dumps(self.key))
        for path in sorted(Path(__file__).with_name("services").glob("[!_]*.py")):
            setattr(self, path.stem, importlib.import_module(f"{__package__}.services.{path.stem}").install(self))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def env(self):
        """The endpoints, and the variables of AWX's credential."""
        return {
            **{f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api.upper()}": f"{self.url}/{api}/" for api in APIS},
            "GCE_METADATA_HOST": self.address,
            "GCE_METADATA_IP": self.address,
            "GCP_AUTH_KIND": "serviceaccount",
            "GCP_PROJECT": self.project,
            "GCP_SERVICE_ACCOUNT_FILE": str(self.key_file),
            "GOOGLE_APPLICATION_CREDENTIALS": str(self.key_file),
        }

    def now(self):
        return time.time() + self.skew

    def advance(self, seconds):
        self.skew += seconds

    def timestamp(self, at=None):
        return f"{datetime.fromtimestamp(self.now() if at is None else at, UTC):%Y-%m-%dT%H:%M:%S.%f}000Z"

    def route(self, method_id, handler):
        """`handler(request)` returns a dictionary, bytes or None, or raises a Refusal."""
        self._handlers[method_id] = handler

    def fail(self, pattern, refusal, *, times=1, skip=0, after=False):
        """Refuse methods whose id matches the glob. With `after`, the request has its effect first."""
        self.faults.append(Fault(pattern, refusal, times, skip, after))

    def lose_reply(self, pattern, *, times=1, skip=0):
        """The request has its effect, and the connection is cut."""
        self.fail(pattern, None, times=times, skip=skip, after=True)

    def calls(self, pattern="*"):
        return [each for each in self.requests if fnmatch(each.method_id, pattern)]

    @property
    def writes(self):
        return [each for each in self.requests if each.verb != "GET" and each.method_id != "token"]

    def answer(self, verb, url, headers, data):
        """The status, the content and more headers; or None to cut the connection."""
        parts = urlsplit(url)
        api, _, path = parts.path[1:].partition("/")
        request = Request("", verb, f"/{path}", dict(parse_qsl(parts.query)), headers, data)
        with self.lock:
            self.requests.append(request)
            try:
                act = self._admit(api, request)
                fault = self._fault(request.method_id)
                if fault is None or fault.after:
                    request.status, content = act()
                if fault is None:
                    return request.status, content, {}
                if fault.refusal is None:
                    return None
                raise fault.refusal
            except Refusal as refusal:
                request.status = refusal.code
                return refusal.code, refusal.body, refusal.headers
            except Exception:  # noqa: BLE001 - a fault of the stand-in must fail the test, not be retried
                self.violations.append(traceback.format_exc())
                return 418, b"The stand-in broke.", {}

    def _admit(self, api, request):
        if api == "token":
            request.method_id = "token"
            return lambda: self.tokens.exchange(request.data)
        if api in ("", "computeMetadata"):
            request.method_id = "metadata"
            return lambda: self.tokens.metadata(request.path, self.project)
        routed = [each for each in self._handlers if each.startswith(f"{api}.")]
        found = discovery.match(routed, request.verb, request.path[1:])
        self._require([] if found else [f"{api} has no {request.verb} {request.path}"])
        request.method_id, request.params = found
        if request.data and not request.path.startswith("/upload/"):
            request.body = json.loads(request.data)
        self._require(list(discovery.request_faults(*found, request.query, request.body)), request.method_id)
        if not self.tokens.valid(request.headers.get("authorization", "").removeprefix("Bearer ")):
            raise Refusal(401, "Request had invalid authentication credentials.")
        return lambda: self._handle(api, request)

    def _handle(self, api, request):
        for catch_up in self.before_request:
            catch_up()
        content = self._handlers[request.method_id](copy.deepcopy(request))  # The log keeps what was sent.
        if not isinstance(content, dict):
            return (204, b"") if content is None else (200, content)
        schema = discovery.method(request.method_id)["response"]
        self._require(list(discovery.faults(api, schema, content, "answer")), request.method_id)
        return 200, json.loads(json.dumps(content))

    def _require(self, faults, method_id=""):
        if faults:
            self.violations += [f"{method_id}: {each}" for each in faults]
            raise Refusal(400, f"Invalid request: {'; '.join(faults)}")

    def _fault(self, method_id):
        for fault in self.faults:
            if fault.times > 0 and fnmatch(method_id, fault.pattern):
                if fault.skip == 0:
                    fault.times -= 1
                    return fault
                fault.skip -= 1
        return None


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        if answer := self.server.google.answer(self.command, self.path, headers, data):
            status, content, more = answer
            kind = "application/octet-stream"
            if isinstance(content, dict):
                kind, content = "application/json", json.dumps(content).encode()
            self.send_response(status)
            sent = {"Content-Type": kind, "Content-Length": len(content), "Metadata-Flavor": "Google", **more}
            for name, value in sent.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *args):
        pass
