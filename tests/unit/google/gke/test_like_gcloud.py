"""Each recorded gcloud command, given to our modules as options, must send what gcloud sent."""

import json

import pytest

from tests.support.gke import cluster, pool
from tests.support.playbook import ROOT

RECORDINGS = ROOT.parent / "shared/gcloud"
CASES = json.loads((RECORDINGS / "requests.json").read_text()) if RECORDINGS.is_dir() else []
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason=f"gcloud's recorded requests are not at {RECORDINGS}"))

MAPPINGS = (
    "labels",
    "metadata",
    "node_labels",
    "accelerator",
    "sandbox",
    "local_nvme_ssd_block",
    "ephemeral_storage_local_ssd",
)
RENAMED = {"update_labels": "labels", "zone": "location", "region": "location"}


def options_of(words):
    """gcloud's flags in snake_case."""
    options = {}
    for word, following in zip(words, [*words[1:], "--"], strict=True):
        if word.startswith("--"):
            name = word[2:].replace("-", "_")
            value = not name.startswith("no_") if following.startswith("--") else following
            options[RENAMED.get(name, name.removeprefix("no_"))] = value
    for name in options.keys() & MAPPINGS:
        pairs = (pair.split("=") for pair in options[name].split(","))
        options[name] = {key.replace("-", "_"): value for key, value in pairs}
    if "system_config_from_file" in options:
        options["system_config_from_file"] = str(RECORDINGS / options["system_config_from_file"])
    if options.pop("async", False):
        options["wait"] = False
    for name in ("quiet", "format", "master", "autoprovisioning_enable_insecure_kubelet_readonly_port"):
        options.pop(name, None)
    return options


def with_our_differences(case, request):
    """The one deliberate difference in these cases: gcloud leaves a Standard cluster's pod range to the server."""
    body = request["body"]
    if case["argv"][2:4] == ["clusters", "create"]:
        body["cluster"].setdefault("clusterIpv4Cidr", "/19")
    return request["method"], request["path"].removesuffix("?alt=json"), body


@pytest.mark.parametrize(
    "case", [pytest.param(each, id=each["case"]) for each in CASES if each["argv"][1] == "container"] or [ABSENT]
)
def test_the_request_is_gclouds(case, google, fast_clock):
    _, _, noun, verb, name, *flags = case["argv"]
    options = options_of(flags)
    if noun == "node-pools" or not verb.startswith("create"):
        # Something to change. gcloud read the fingerprint from the server that recorded it.
        before = {"cluster_version": "1.32", "release_channel": "none", "enable_shielded_nodes": False}
        cluster(location=options["location"], **before, node_pools=[] if verb == "create" else [{"name": "p1"}])
        google.container.cluster("c1")["labelFingerprint"] = (case["requests"][0]["body"] or {}).get(
            "labelFingerprint", ""
        )
        google.requests.clear()
    options |= {"create-auto": {"autopilot": True}, "delete": {"state": "absent"}}.get(verb, {})
    if verb == "resize":
        pool(cluster=name, name=options.pop("node_pool"), **options)
    else:
        (pool if noun == "node-pools" else cluster)(name=name, **options)
    sent = [(each.verb, each.path, each.body) for each in google.writes]
    assert sent == [with_our_differences(case, each) for each in case["requests"]]
