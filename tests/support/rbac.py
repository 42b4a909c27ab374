"""Users who have the shipped roles and nothing else."""

import secrets

import yaml

from tests.support.disruption import eventually
from tests.support.playbook import ROOT

RBAC = "/apis/rbac.authorization.k8s.io/v1"


def shipped(*names):
    return [role for name in names for role in yaml.safe_load_all((ROOT / f"rbac/{name}.yml").read_text())]


def grant(client, roles, user=None, namespace=None):
    """Bind copies of the roles to the user, with `namespace` in place of fib as the run's. Returns the user's name."""
    user = user or f"u-{secrets.token_hex(4)}"
    for role in roles:
        name, where = f"copy-{secrets.token_hex(4)}", role["metadata"].get("namespace")
        root = f"{RBAC}/namespaces/{where}/roles" if where else f"{RBAC}/clusterroles"
        rules = [
            rule | {"resourceNames": [namespace]}
            if namespace and rule["resources"] == ["namespaces"] and "resourceNames" in rule
            else rule
            for rule in role["rules"]
        ]
        # This last rule only shows when the server has taken the binding in.
        rules.append({"apiGroups": ["test"], "resources": [name], "verbs": ["get"]})
        client.once("POST", root, body={"metadata": {"name": name}, "rules": rules})
        binding = {"roleRef": {"kind": role["kind"], "name": name}, "subjects": [{"kind": "User", "name": user}]}
        client.once("POST", f"{root[:-1]}bindings", body={"metadata": {"name": name}, **binding})
        eventually(lambda name=name, where=where: may(client, user, "get", "test", name, where))
    return user


def may(client, user, verb, group, resource, namespace=None):
    asked = {"verb": verb, "group": group, "resource": resource, "namespace": namespace}
    body = {"spec": {"user": user, "resourceAttributes": asked}}
    return client.once("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", body=body)["status"]["allowed"]
