import json
import os
import subprocess
import sys
from math import inf

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import DeadlineError, ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._google import token_plugin
from ansible_collections.scalebench.kube.plugins.module_utils._google.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._google.errors import GoogleError
from ansible_collections.scalebench.kube.plugins.module_utils._google.options import endpoints
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.google import errors
from tests.support.google.tokens import pem, private_key

METHOD = "container.projects.locations.getServerConfig"


@pytest.fixture(autouse=True)
def served(google, fast_clock):
    google.route(METHOD, lambda request: {"defaultImageType": "COS"})


def connect(**params):
    return Client.from_params({"timeout": 600, **params}, Task())


def ask(client):
    path = f"v1/projects/{client.project}/locations/us-central1/serverConfig"
    return client.request("container", "GET", path)["defaultImageType"]


def test_the_variables_that_awx_sets_with_an_empty_project(google, monkeypatch):
    monkeypatch.setenv("GCP_PROJECT", "")
    client = connect()
    assert google.requests == []
    assert (ask(client), ask(client), client.project) == ("COS", "COS", "proj")
    [claims] = google.tokens.claims
    assert claims["iss"] == google.key["client_email"] and "/cloud-platform " in claims["scope"]


def test_each_form_of_a_key_and_a_token(google, tmp_path, monkeypatch):
    text = json.dumps(google.key, indent=2)
    (tmp_path / "windows.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "powershell.json").write_text(text, encoding="utf-16")
    monkeypatch.setenv("GCP_SERVICE_ACCOUNT_FILE", str(tmp_path / "gone"))  # Options win.
    monkeypatch.setenv("GCP_SCOPES", "https://www.googleapis.com/auth/compute, cloud-platform")
    for params in (
        {"service_account_contents": text},
        {"service_account_contents": google.key},
        {"service_account_file": str(tmp_path / "windows.json")},
        {"service_account_file": str(tmp_path / "powershell.json"), "access_token": ""},
        {"access_token": google.tokens.issue() + "\n"},
        {"auth_kind": "application"},
    ):
        assert ask(connect(**params)) == "COS"
    assert [claims["scope"].count("https://") for claims in google.tokens.claims] == [2] * 5
    assert "auth/compute " in google.tokens.claims[0]["scope"]


@pytest.mark.parametrize("kind", ["machineaccount", "application"])
def test_a_machines_account(google, kind):
    """In a process of its own, since google-auth reads the metadata server's address on import."""
    env = {k: v for k, v in os.environ.items() if k not in ("NO_GCE_CHECK", "GOOGLE_APPLICATION_CREDENTIALS")}
    assert env["GCE_METADATA_HOST"] == env["GCE_METADATA_IP"] == google.address
    command = [sys.executable, "-P", token_plugin.__file__, kind, "scope", "", ""]
    answer = json.loads(subprocess.check_output(command, env=env, timeout=120))
    assert google.tokens.valid(answer["status"]["token"])
    assert {each.method_id for each in google.requests} == {"metadata"}


def test_bad_credentials_name_their_cause_and_no_secret(google, tmp_path, monkeypatch):
    for name in ("GCP_AUTH_KIND", "GCP_SERVICE_ACCOUNT_FILE", "GCP_PROJECT", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.delenv(name)
    cases = {
        "needs service_account_file or": {"auth_kind": "serviceaccount"},
        "goes with auth_kind accesstoken": {"auth_kind": "application", "access_token": "hunter2"},
        "only one of": {"access_token": "hunter2", "service_account_file": "key"},
        "Cannot read": {"service_account_file": str(tmp_path / "gone")},
        "text of a key": {"service_account_file": '{"private_key": "hunter2"}'},
        "not JSON": {"service_account_contents": "hunter2"},
        "has no client_email": {"service_account_contents": {"type": "authorized_user", "refresh_token": "hunter2"}},
        "damaged": {"service_account_contents": google.key | {"private_key": "hunter2"}},
        "Invalid JWT Signature": {"service_account_contents": google.key | {"private_key": pem(private_key("other"))}},
        "line break": {"access_token": "hunter2\nx"},
        "name no project": {"access_token": "hunter2"},
        "project's id": {"access_token": "hunter2", "project": "My Project"},
        "cannot be renewed": {"access_token": "hunter2", "project": "proj"},
        "default credentials were not found": {},
        "Did you mean container": {"api_endpoints": {"containers": google.url}},
    }
    for message, params in cases.items():
        with pytest.raises(ScalebenchError, match=message) as raised:
            ask(connect(**params))
        assert "hunter2" not in str(raised.value)


def test_an_endpoint_may_be_written_as_for_gcloud():
    environ = {
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE": "https://c.example/compute/v1/",
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER": "https://loses.example/",
    }
    roots = endpoints({"api_endpoints": {"container": "https://k.example/"}}, environ)
    assert (roots["compute"], roots["container"]) == ("https://c.example", "https://k.example")
    assert roots["storage"] == "https://storage.googleapis.com"


def test_it_rides_through_what_passes(google):
    client = connect(timeout=7200)
    ask(client)
    google.advance(3601)
    google.lose_reply("token")
    google.lose_reply(METHOD)
    for refusal in (errors.INTERNAL, errors.UNAVAILABLE, errors.TOO_MANY_OPERATIONS, errors.RATE_LIMIT):
        google.fail(METHOD, refusal)
    google.fail(METHOD, errors.Refusal(429, "Slow down.", headers={"Retry-After": 90}))
    assert ask(client) == "COS"
    assert [each.status for each in google.calls(METHOD)][-6:] == [500, 503, 429, 403, 429, 200]
    assert google.skew > 3601 + 89


def test_retries_end(google):
    google.fail(METHOD, errors.UNAVAILABLE, times=inf)
    with pytest.raises(DeadlineError, match=r"Waited 60 s .* currently unavailable"):
        ask(connect(timeout=60))
    google.faults.clear()
    google.lose_reply(METHOD, times=inf)
    with pytest.raises(GoogleError, match=f"No answer from {google.url}"):
        ask(connect(timeout=3600))
    assert google.skew < 120


def test_the_stand_in_refuses_what_the_discovery_document_does_not_allow(google):
    google.route("container.projects.locations.clusters.create", lambda request: {})
    config = {"diskSizeGb": "10", "accelerators": [{"acceleratorCount": 1}], "sandboxConfig": {"type": "gvisor"}}
    body = {"cluster": {"nodePools": [{"config": config}], "colour": "red"}}
    with pytest.raises(GoogleError, match="400"):
        connect().once("container", "POST", "v1/projects/proj/locations/us-central1/clusters", body=body)
    assert len(google.violations) == 4
    google.violations.clear()
