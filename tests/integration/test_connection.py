import json
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._errors import ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._kube import credentials
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.relay import Relay

PLUGIN = """
import json, pathlib, sys
queue = pathlib.Path(sys.argv[1])
first, *rest = json.loads(queue.read_text())
queue.write_text(json.dumps(rest or [first]))
print(json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": first}))
"""


def who(client):
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    return client.once("POST", path, body={"kind": "SelfSubjectReview"})["status"]["userInfo"]


def connect(**params):
    return Client.from_params(params, Task())


def kubeconfig(plane, user, name="c", server=None):
    return {
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": name}}],
        "clusters": [
            {"name": name, "cluster": {"server": server or plane.server, "certificate-authority": str(plane.ca_cert)}}
        ],
        "users": [{"name": name, "user": user}],
    }


def with_plugin(plane, *args):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", *args]}
    return kubeconfig(plane, {"exec": plugin})


@pytest.fixture
def token_of(api, namespace):
    def make(name):
        accounts = f"/api/v1/namespaces/{namespace}/serviceaccounts"
        api("POST", accounts, body={"metadata": {"name": name}})
        return api("POST", f"{accounts}/{name}/token", body={"spec": {}})["status"]["token"]

    return make


def test_the_variables_that_awx_sets(plane, monkeypatch):
    for name, value in {"HOST": plane.server, "API_KEY": plane.token + "\n", "VERIFY_SSL": "True"}.items():
        monkeypatch.setenv(f"K8S_AUTH_{name}", value)
    with pytest.raises(ScalebenchError, match="is not trusted"):
        who(connect())
    assert who(connect(validate_certs=False))["username"] == "token-admin"
    monkeypatch.setenv("K8S_AUTH_SSL_CA_CERT", str(plane.ca_cert))
    assert who(connect())["username"] == "token-admin"


def test_without_the_environment_nothing_that_lies_around_is_used(plane, monkeypatch, closed):
    for name in ("K8S_AUTH_HOST", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"https://{closed}")
    monkeypatch.setenv("KUBECONFIG", str(plane.kubeconfig))
    assert who(connect(kubeconfig=str(plane.kubeconfig), use_environment=False))["username"]
    with pytest.raises(ScalebenchError, match="no kubeconfig was found"):
        connect(use_environment=False)


def test_a_proxy_is_used_unless_no_proxy_names_the_server(plane):
    proxy = Relay("127.0.0.1", plane.port, as_proxy=True)
    options = {"kubeconfig": str(plane.kubeconfig), "proxy": f"http://127.0.0.1:{proxy.port}"}
    who(connect(**options, no_proxy="127.0.0.0/8"))
    assert proxy.tunnels == []
    who(connect(**options, no_proxy="example.com"))
    assert proxy.tunnels == [f"127.0.0.1:{plane.port}"]
    proxy.close()


def test_of_several_files_the_first_gives_the_context(plane, tmp_path):
    for name in ("one", "two"):
        (tmp_path / name).write_text(yaml.safe_dump(kubeconfig(plane, {"token": plane.token}, name)))
    paths = f"{tmp_path}/one:{tmp_path}/two"
    assert connect(kubeconfig=paths).default_namespace == "one"
    assert connect(kubeconfig=paths, context="two").default_namespace == "two"


def test_impersonation_and_no_key_left_on_disk(plane, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    content = yaml.safe_load(plane.kubeconfig.read_text())
    assert "client-key-data" in content["users"][0]["user"]
    client = connect(kubeconfig=content, impersonate_user="ci", impersonate_groups=["a", "b"])
    assert list(tmp_path.iterdir()) == []
    assert (who(client)["username"], who(client)["groups"][:2]) == ("ci", ["a", "b"])


def test_an_exec_token_is_renewed_when_it_expires_and_when_it_is_refused(plane, tmp_path, token_of):
    answers = [
        {"token": token_of("first"), "expirationTimestamp": "2020-01-01T00:00:00Z"},
        {"token": "revoked"},
        {"token": token_of("third")},
    ]
    (tmp_path / "queue").write_text(json.dumps(answers))
    client = connect(kubeconfig=with_plugin(plane, PLUGIN, str(tmp_path / "queue")))
    time.sleep(1.1)
    assert who(client)["username"].endswith(":third")


def test_in_a_pod(plane, tmp_path, monkeypatch, token_of):
    for name, text in {"token": "rotated-away", "ca.crt": plane.ca_cert.read_text(), "namespace": "mine"}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(credentials, "SERVICE_ACCOUNT", tmp_path)
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", str(plane.port))
    client = connect()
    (tmp_path / "token").write_text(token_of("pod"))
    assert who(client)["username"].endswith(":pod")
    assert client.default_namespace == "mine"


@pytest.fixture
def closed():
    """The address of a port that is ours and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_failures_name_their_cause_and_no_secret(plane, tmp_path, closed):
    (tmp_path / "broken").write_text("users:\n- user: {token: hunter2\n")
    (tmp_path / "other").write_text("hunter2\n")
    cases = {
        "plugin failed.*please log in": {"kubeconfig": with_plugin(plane, "import sys; sys.exit('please log in')")},
        "not valid YAML at line 3": {"kubeconfig": str(tmp_path / "broken")},
        "form of one": {"kubeconfig": str(tmp_path / "other")},
        "does not exist": {"kubeconfig": str(tmp_path / "gone")},
        "text of a file": {"kubeconfig": "users:\n- token: hunter2"},
        "name nope": {"kubeconfig": kubeconfig(plane, {"token": "hunter2"}), "context": "nope"},
        "401": {"kubeconfig": kubeconfig(plane, {"token": "hunter2"})},
        "line break": {"host": plane.server, "api_key": "hunter2\nx"},
        "not the path": {"host": plane.server, "client_cert": "hunter2"},
        "No answer.*refused": {"host": closed, "api_key": "hunter2"},
        "No answer from the API server https://127": {"host": f"https://bob:hunter2@{closed}", "api_key": "x"},
        "through the proxy http://127": {"host": plane.server, "api_key": "x", "proxy": f"bob:hunter2@{closed}"},
        "server's address is not a valid URL": {"host": f"https://bob:hunter2/x@{closed}", "api_key": "x"},
        "proxy's address is not a valid URL": {"host": plane.server, "api_key": "x", "proxy": "ftp://bob:hunter2@x"},
        "token in the kubeconfig must be text": {"kubeconfig": kubeconfig(plane, {"token": ["hunter2"]})},
        "not base64": {"kubeconfig": kubeconfig(plane, {"client-key-data": "hunter2"})},
        "not an ExecCredential": {"kubeconfig": with_plugin(plane, "print('hunter2')")},
        "auth-provider failed": {
            "kubeconfig": kubeconfig(plane, {"auth-provider": {"name": "oidc", "config": {"client-secret": "hunter2"}}})
        },
    }
    for message, params in cases.items():
        with pytest.raises(ScalebenchError, match=message) as raised:
            who(connect(**params))
        assert "hunter2" not in str(raised.value)


def test_many_threads_load_one_kubeconfig_with_inline_keys(plane):
    with ThreadPoolExecutor(16) as pool:
        clients = list(pool.map(lambda _: connect(kubeconfig=str(plane.kubeconfig)), range(100)))
    assert who(clients[-1])["username"]
