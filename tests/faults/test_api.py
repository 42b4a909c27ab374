"""The API server is cut off, or stops taking the token, while a measurement runs; or a node stops reporting."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NODES, PODS, Selection
from ansible_collections.scalebench.kube.plugins.modules import hpa_measure, hpa_workload

from tests.faults.bench import bare, exists, seconds_of_load, side_by_side, summary_of
from tests.support.disruption import eventually
from tests.support.kubelet import MERGE
from tests.support.modules import call
from tests.support.played import workload
from tests.support.rbac import grant, shipped
from tests.support.relay import Relay

SECONDS, RATE = 40, 5


@contextmanager
def measuring(plane, client, tmp_path, user=None):
    """Through a relay. The block runs under load; afterwards the bench has a `summary`, and its removal's `refusal`."""
    with (
        bare(plane, client, tmp_path) as bench,
        closing(Relay("127.0.0.1", plane.port)) as bench.relay,
        ThreadPoolExecutor() as pool,
    ):
        ours = {"kubeconfig": str(plane.kubeconfig), "namespace": bench.name, "run_id": bench.name}
        assert "failed" not in call(hpa_workload.MODULE, definition=workload(), **ours)
        far = ours | {"host": f"127.0.0.1:{bench.relay.port}"} | ({"kubeconfig": str(user(bench))} if user else {})
        load = {"hpa": "fib", "url": bench.server.url, "stages": [{"duration": SECONDS, "rate": RATE}]}
        running = pool.submit(call, hpa_measure.MODULE, run_dir=str(bench.run_dir), ready_timeout=120, **far, **load)
        eventually(lambda: running.done() or seconds_of_load(bench.run_dir) >= 3, 120)
        yield bench
        assert "failed" not in running.result(), running.result()
        bench.summary = summary_of(bench.run_dir)
        assert bench.summary["requests"]["ok"] + bench.summary["requests"]["unsent"] == SECONDS * RATE
        bench.refusal = call(hpa_workload.MODULE, state="absent", **far).get("msg")
        assert call(hpa_workload.MODULE, state="absent", **ours)["changed"] == bool(bench.refusal)
        assert not exists(client, bench.name)


def test_the_api_server_is_cut_off(plane, client, tmp_path):
    def cut_off(share):
        with measuring(plane, client, tmp_path) as bench:
            bench.relay.refusing = True
            bench.relay.drop()
            scale = f"/apis/apps/v1/namespaces/{bench.name}/deployments/fib/scale"
            client.once("PATCH", scale, body={"spec": {"replicas": 2}}, content_type=MERGE)
            time.sleep(SECONDS * share)
            bench.relay.refusing = False
        assert bench.summary["coverage"] == pytest.approx(1 - share - 0.025, abs=0.026)
        assert bench.summary["replicas"] == {"start": 1, "peak": 2, "end": 2}
        assert bench.refusal is None
        return bench.summary["faults"]

    brief, long = side_by_side(cut_off, [0.05, 0.2])
    assert brief == ""
    assert "The watches were connected for 7" in long


def test_the_token_expires(plane, client, tmp_path):
    """The server issues no token for under ten minutes, so these end with the Secret that they are bound to."""

    def expire(renewed):
        home = f"accounts-{str(renewed).lower()}"
        root = f"/api/v1/namespaces/{home}"
        client.once("POST", "/api/v1/namespaces", body={"metadata": {"name": home}})
        client.once("POST", f"{root}/serviceaccounts", body={"metadata": {"name": "bench"}})

        def kubeconfig(name):
            client.once("POST", f"{root}/secrets", body={"metadata": {"name": name}})
            bound = {"spec": {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": name}}}
            content = yaml.safe_load(plane.kubeconfig.read_text())
            token = client.once("POST", f"{root}/serviceaccounts/bench/token", body=bound)["status"]["token"]
            content["users"][0]["user"] = {"token": token}
            (tmp_path / home).write_text(yaml.safe_dump(content))
            return tmp_path / home

        def user(bench):
            grant(client, shipped("hpa-measure", "hpa-workload"), f"system:serviceaccount:{home}:bench", bench.name)
            return kubeconfig("first")

        with measuring(plane, client, tmp_path, user) as bench:
            client.once("DELETE", f"{root}/secrets/first")
            if renewed:
                kubeconfig("second")
            time.sleep(12)  # The server remembers a good token for 10 s.
            bench.relay.drop()  # A watch is authenticated only as it opens.
        return bench

    renewed, lapsed = side_by_side(expire, [True, False])
    assert (renewed.summary["faults"], renewed.refusal) == ("", None)
    assert all(text in lapsed.summary["faults"] for text in ("The watches were connected for", "answered 401"))
    assert all(text in lapsed.refusal for text in ("answered 401", f"{lapsed.name} may be left", "teardown.yml"))


@pytest.mark.parametrize("may_delete", [True, False])
def test_pods_on_a_silent_node_go_by_force_where_that_is_allowed(plane, client, tmp_path, may_delete):
    definition = workload()
    definition[1]["spec"]["template"]["metadata"]["labels"] = {"app": "fib", "stay": "terminating"}
    with bare(plane, client, tmp_path) as bench:
        user = grant(client, shipped("hpa-workload", "hpa-measure", *["delete-pods"] * may_delete), None, bench.name)
        ours = {"kubeconfig": str(plane.kubeconfig), "namespace": bench.name, "run_id": bench.name}
        call(hpa_workload.MODULE, definition=definition, **ours)
        eventually(lambda: client.list(Selection(PODS, bench.name, fields=f"spec.nodeName={bench.name}"))[0])
        silent = {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}
        client.once("PATCH", f"{NODES.path(name=bench.name)}/status", body=silent, content_type=MERGE)
        result = call(
            hpa_workload.MODULE, state="absent", impersonate_user=user, timeout=90 if may_delete else 25, **ours
        )
    assert exists(client, bench.name) != may_delete
    assert "deleted by force" in result["warnings"][0] if may_delete else "may be left" in result["msg"]
