"""Gives kubectl and our client the same kubeconfig and environment, and asks the server whom it sees."""

import base64
import hashlib
import json
import os
import re
import socket
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._errors import ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.tunnel import open_tunnel

from tests.integration.test_connection import connect, who
from tests.support.proxy import Proxy

V1 = "client.authentication.k8s.io/v1"
TOKEN = {"token": "<token>"}
CERTIFICATE = {"client-certificate-data": "<cert64>", "client-key-data": "<key64>"}
# A name that only the tests' proxy can reach.
BEHIND_PROXY = {"server": "https://cluster.invalid", "tls-server-name": "kubernetes"}


def plugin(status, version=V1, **more):
    answer = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
    spec = {"apiVersion": V1, "command": "./say", "interactiveMode": "Never", "args": None}
    return {"exec": spec | {"env": [{"name": "ANSWER", "value": answer}]} | more}


def config(user=TOKEN, cluster=None, **top):
    cluster = {"server": "<server>", "certificate-authority": "ca.crt"} | (cluster or {})
    return {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u", "namespace": None}}],
        "clusters": [{"name": "c", "cluster": cluster}],
        "users": [{"name": "u", "user": user}],
    } | top


CONNECTS = {
    "token": [config()],
    "null certificate": [config(TOKEN | {"client-certificate-data": None, "client-key-data": None, "exec": None})],
    "empty values": [config(TOKEN | {"client-key": "", "as": ""}, {"certificate-authority-data": "", "proxy-url": ""})],
    "null token": [config(CERTIFICATE | {"token": None}, {"insecure-skip-tls-verify": None})],
    "certificate files": [config({"client-certificate": "me.crt", "client-key": "../files/me.key"})],
    "certificate and token": [config(CERTIFICATE | TOKEN)],
    "token file": [config({"tokenFile": "token"})],
    "token file and token": [config({"tokenFile": "token", "token": "stale"})],
    "missing token file and token": [config(TOKEN | {"tokenFile": "gone"})],
    "as": [config(TOKEN | {"as": "viewer"})],
    "as, not in ASCII": [config(TOKEN | {"as": "zoë 中"})],
    "as, in full": [
        config(TOKEN | {"as": "v", "as-uid": "7", "as-groups": ["a", "b,c"], "as-user-extra": {"x.io/s": ["1", "2"]}})
    ],
    "insecure": [config(cluster={"certificate-authority": None, "insecure-skip-tls-verify": True})],
    "server name": [config(cluster={"tls-server-name": "kubernetes"})],
    "trailing slash": [config(cluster={"server": "<server>/"})],
    "plugin": [config(plugin(TOKEN))],
    "plugin with nulls": [config(plugin(TOKEN | {"expirationTimestamp": None}))],
    "plugin's certificate": [
        config(plugin({"token": "", "clientCertificateData": "<cert>", "clientKeyData": "<key>"}))
    ],
    "plugin and as": [config(plugin(TOKEN) | {"as": "viewer"})],
    "plugin with cluster info": [config(plugin(TOKEN, provideClusterInfo=True, args=["certificate-authority-data"]))],
    "broken plugin and token": [config(plugin({}, command="./gone") | TOKEN)],
    "broken plugin and certificate": [config(plugin({}, command="./gone") | CERTIFICATE)],
    "empty first file": [None, config()],
    "first user wins": [{"users": [{"name": "u", "user": CERTIFICATE}]}, config()],
    "parts in two files": [config(users=None, **{"current-context": ""}), config(CERTIFICATE, clusters=None)],
    "broken unused entry": [config(), {"users": [{"name": "other", "user": None}]}],
}
REFUSED = {
    "wrong token": [config({"token": "wrong"})],
    "groups without a user": [config(TOKEN | {"as-groups": ["a"]})],
    "wrong server name": [config(cluster={"tls-server-name": "other"})],
    "no authority": [config(cluster={"certificate-authority": None})],
    "missing authority": [config(cluster={"certificate-authority": "gone"})],
    "certificate without key": [config(TOKEN | {"client-certificate-data": "<cert64>"})],
    "missing token file": [config({"tokenFile": "gone"})],
    "plugin of another version": [config(plugin(TOKEN, version=V1 + "beta1"))],
    "plugin without credentials": [config(plugin({}))],
    "plugin that needs a terminal": [config(plugin(TOKEN, interactiveMode="Always"))],
    "unknown context": [config(**{"current-context": "other"})],
    "proxy's scheme": [config(cluster={"proxy-url": "ftp://cluster.invalid"})],
}


@pytest.fixture
def install(plane, tmp_path, monkeypatch):
    """Writes kubeconfigs beside the files that they name, and points KUBECONFIG at them."""
    admin = yaml.safe_load(plane.kubeconfig.read_text())["users"][0]["user"]
    values = {"cert64": admin["client-certificate-data"], "key64": admin["client-key-data"]}
    values |= {name: base64.b64decode(values[f"{name}64"]).decode() for name in ("cert", "key")}
    folder = tmp_path / "files"
    folder.mkdir()
    for name, text in {
        "ca.crt": plane.ca_cert.read_text(),
        "me.crt": values["cert"],
        "me.key": values["key"],
        "token": plane.token + "\n",
        "say": '#!/bin/sh\ncase "$KUBERNETES_EXEC_INFO" in *"$1"*) printf %s "$ANSWER";; esac\n',
    }.items():
        (folder / name).write_text(text)
    (folder / "say").chmod(0o700)
    values |= {"token": plane.token, "server": plane.server}
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)

    def write(*contents):
        paths = [folder / f"config-{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            text = json.dumps(content) if content else ""
            path.write_text(re.sub(r"<(\w+)>", lambda found: values[found[1]].replace("\n", r"\\n"), text))
        monkeypatch.setenv("KUBECONFIG", ":".join(map(str, paths)))

    return write


def seen_for_kubectl(plane):
    """The user, or None if kubectl fails."""
    path = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
    body = json.dumps({"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}).encode()
    command = [plane.bin / "kubectl", "create", "--raw", path, "-f", "-"]
    done = subprocess.run(command, input=body, capture_output=True, timeout=60)
    return None if done.returncode else json.loads(done.stdout)["status"]["userInfo"]


@pytest.mark.parametrize("shape", CONNECTS)
def test_the_server_sees_the_same_user(plane, install, shape):
    install(*CONNECTS[shape])
    assert who(connect()) == seen_for_kubectl(plane)


@pytest.mark.parametrize("shape", REFUSED)
def test_both_refuse(plane, install, shape):
    install(*REFUSED[shape])
    assert seen_for_kubectl(plane) is None
    with pytest.raises(ScalebenchError) as raised:
        who(connect())
    assert plane.token not in str(raised.value)


def test_a_write_is_denied_to_the_impersonated_user(install):
    install(config(TOKEN | {"as": "viewer"}))
    with pytest.raises(ScalebenchError, match='User "viewer" cannot create'):
        connect().once("POST", "/api/v1/namespaces", body={"metadata": {"name": "denied"}})


@pytest.fixture
def server_tls(plane):
    """The API server's own certificate, for a server of the tests."""
    arguments = dict(each.split("=", 1) for each in map(str, plane._processes["kube-apiserver"].args) if "=" in each)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(Path(arguments["--tls-cert-file"]), Path(arguments["--tls-private-key-file"]))
    return tls


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
@pytest.mark.parametrize("source", ["proxy-url", "HTTPS_PROXY"])
def test_a_proxy_with_a_login(plane, install, monkeypatch, server_tls, scheme, source):
    with Proxy(scheme, plane.port, "bob:p@ss/word", server_tls if scheme == "https" else None) as proxy:
        url = f"{scheme}://bob:p%40ss%2Fword@{proxy.address}"
        if source == "proxy-url":
            monkeypatch.setenv("NO_PROXY", "127.0.0.1")
            install(config(cluster={"proxy-url": url}))
        else:
            monkeypatch.setenv(source, url)
            install(config(cluster=BEHIND_PROXY))
        assert who(connect()) == seen_for_kubectl(plane)
        assert proxy.asked_for == ["127.0.0.1" if source == "proxy-url" else "cluster.invalid"] * 2


@pytest.mark.parametrize(("scheme", "message"), [("http", "407"), ("socks5", "authentication failed")])
def test_a_wrong_login_at_the_proxy_is_named_and_not_quoted(plane, install, scheme, message):
    with Proxy(scheme, plane.port, "bob:right") as proxy:
        install(config(cluster={"proxy-url": f"{scheme}://bob:hunter2@{proxy.address}"}))
        for attempt in (who, lambda client: open_tunnel(client, "default", "none", 80)):
            with pytest.raises(ScalebenchError, match=f"through the proxy.*{message}") as raised:
                attempt(connect())
            assert "hunter2" not in str(raised.value)


def test_the_environments_proxy_is_not_for_loopback(plane, install, monkeypatch):
    with Proxy("http", plane.port) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy.address}")
        install(config())
        assert who(connect()) == seen_for_kubectl(plane)
        assert proxy.asked_for == []


def forward_a_greeting(listener, tls):
    """Answer one port forwarding as a kubelet does, with all frames in one piece."""
    with tls.wrap_socket(listener.accept()[0], server_side=True) as sock:
        key = re.search(rb"Sec-WebSocket-Key: (\S+)", sock.recv(1 << 16))[1]
        accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
        sock.sendall(
            b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Protocol: v4.channel.k8s.io\r\nSec-WebSocket-Accept: " + accept + b"\r\n\r\n"
            b"\x82\x03\0\x50\0\x82\x06\0hello"
        )
        sock.recv(1 << 16)


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_port_forwarding_takes_the_proxy(install, server_tls, scheme):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=forward_a_greeting, args=(listener, server_tls), daemon=True).start()
        with Proxy(scheme, listener.getsockname()[1], "bob:pw", server_tls if scheme == "https" else None) as proxy:
            install(config(cluster=BEHIND_PROXY | {"proxy-url": f"{scheme}://bob:pw@{proxy.address}"}))
            with open_tunnel(connect(), "default", "web", 80) as tunnel:
                tunnel.settimeout(30)
                assert tunnel.recv(5) == b"hello"
            assert proxy.asked_for == ["cluster.invalid"]
