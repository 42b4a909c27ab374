"""Karpenter's kind of object, without Karpenter."""

from contextlib import contextmanager

from tests.support.disruption import eventually

DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
CLAIMS = {
    "metadata": {"name": "nodeclaims.karpenter.sh"},
    "spec": {
        "group": "karpenter.sh",
        "scope": "Cluster",
        "names": {"kind": "NodeClaim", "plural": "nodeclaims"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": SCHEMA}],
    },
}


@contextmanager
def node_claims(client):
    """The API server serves NodeClaims within this block."""
    definition = f"{DEFINITIONS}/{CLAIMS['metadata']['name']}"
    client.once("POST", DEFINITIONS, body=CLAIMS)
    try:
        eventually(lambda: client.get("/apis/karpenter.sh/v1/nodeclaims", client.task.deadline(30)))
        yield
    finally:
        client.once("DELETE", definition)
        eventually(lambda: not client.get(definition, client.task.deadline(30)))
