from pathlib import Path

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity, manifests
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.providers.base import Cluster

from tests.support.plans import Play, plan

APP = """
{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {threads: "{{ threads }}", dsn: "{{ dsn }}"}}
---
{apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {pin: "{{ pin }}"}}
# {{ folder }} {{ admin_password }}
"""
VARIABLES = {"threads": 4, "dsn": "db://a:hunter2@b", "pin": 4711, "admin_password": "letmein", "unread": 1}


def identity_in(folder, variables=None, **settings):
    """With the same files in each folder."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "app.yml.j2").write_text(APP)
    Path(folder, "users.py").write_text("users = 1")
    Path(folder, "load.yml").write_text("[{duration: 5, users: 1}]")
    files = {"manifests": f"{folder}/app.yml.j2", "locustfile": f"{folder}/users.py", "profile": f"{folder}/load.yml"}
    play = Play(VARIABLES | {"folder": str(Path(folder).absolute())} | (variables or {}), **files | settings)
    variant = make_plan(play).variants[0]
    return identity.of_variant(variant, manifests.render(variant, Cluster(), play), "app", Cluster(), play)["settings"]


def test_the_same_files_under_two_checkouts_are_one_identity():
    assert identity_in("a") == identity_in("b", run_id="other", namespace="other", ready_timeout=9, keep_cluster=True)


def test_a_variable_that_a_template_reads_is_recorded_unless_it_may_be_secret():
    found = identity_in("a")
    assert (found["threads"], found["pin"], found["admin_password"]) == (4, "(hidden)", "(hidden)")
    assert "unread" not in found
    assert "hunter2" not in str(found)


@pytest.mark.parametrize(
    ("variables", "settings", "names"),
    [
        ({"threads": 8}, {}, {"threads", "objects"}),
        ({"dsn": "db://other"}, {}, {"dsn", "objects"}),
        ({"pin": 1234, "admin_password": "renewed"}, {}, set()),
        ({}, {"headers": "X-Tenant: 7"}, {"headers"}),
        ({}, {"path": "/?keyword=shoes"}, {"path"}),
    ],
)
def test_what_differs_is_named(variables, settings, names):
    first, second = identity_in("a"), identity_in("a", variables, **settings)
    assert {name for name in first if first[name] != second[name]} == names


def test_swept_files_keep_their_folders_apart_and_lose_the_checkouts():
    identity_in("v1"), identity_in("v2")
    play = Play(VARIABLES, sweep={"manifests": [str(Path(each, "app.yml.j2").absolute()) for each in ("v1", "v2")]})
    found = [
        identity.of_variant(each, manifests.render(each, Cluster(), play), "app", Cluster(), play)["settings"]
        for each in make_plan(play).variants
    ]
    assert [each["manifests"] for each in found] == [["v1/app.yml.j2"], ["v2/app.yml.j2"]]


def test_a_variable_is_found_in_an_included_file_and_under_a_settings_name_and_a_word_is_not_shown():
    Path("part.j2").write_text("{size: '{{ size }}', workers: '{{ workers }}', DB_PASSWORD: '{{ db }}'}")
    Path("a.j2").write_text("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {% include 'part.j2' %}}")
    play = Play({"size": "swordfish", "workers": 7, "db": 4711}, manifests="a.j2")
    variant = make_plan(play).variants[0]
    found = identity.of_variant(variant, manifests.render(variant, Cluster(), play), "a", Cluster(), play)["settings"]
    assert (found["variables.workers"], found["db"]) == (7, "(hidden)")
    assert found["variables.size"].startswith("(digest ")


def test_a_swept_credential_is_not_shown():
    Path("a.j2").write_text("{{ api_token }}")
    runs = plan(manifests="a.j2", sweep={"api_token": ["hunter1", "hunter2"]})["runs"]
    assert "hunter" not in str(runs)
    assert runs[0]["variant"] != runs[1]["variant"]
