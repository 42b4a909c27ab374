"""The 409 that admission gives when it loses a race for a quota. A real server cannot be made to lose on cue."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import ApiError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

QUOTA = "gke-resource-quotas"


@pytest.fixture
def write():
    """Sends a request to a server that answers the first attempt with a 409."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            answer = answers.pop(0)
            self.send_response(answer["code"])
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_PATCH = do_POST

    def write(method, path, reason, kind):
        refusal = {"kind": "Status", "code": 409, "reason": reason, "details": {"kind": kind, "name": QUOTA}}
        answers.extend([refusal, {"code": 201}])
        task = Task()
        client = Client(Connection(host=f"http://127.0.0.1:{server.server_port}", use_environment=False), task)
        return client.request(method, f"/api/v1/namespaces/shop/{path}", task.deadline(60))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield write
        server.shutdown()


@pytest.mark.parametrize(
    ("method", "path", "kind"),
    [
        ("POST", "pods", "resourcequotas"),
        ("PATCH", "services/web", "resourcequotas"),
        ("PATCH", "resourcequotas/another", "resourcequotas"),
        ("POST", "pods", "clusterresourcequotas"),
    ],
)
def test_a_create_is_sent_again(write, method, path, kind):
    assert write(method, path, "Conflict", kind) == {"code": 201}


@pytest.mark.parametrize(
    "case",
    [
        ("PATCH", f"resourcequotas/{QUOTA}", "Conflict", "resourcequotas"),
        ("POST", "resourcequotas", "AlreadyExists", "resourcequotas"),
        ("PATCH", "services/web", "Conflict", "services"),
    ],
)
def test_any_other_conflict_is_the_callers(write, case):
    with pytest.raises(ApiError, match="409"):
        write(*case)
