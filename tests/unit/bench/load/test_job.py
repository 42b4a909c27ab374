from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.remote.job import label_selector


def test_a_scales_selector_becomes_an_affinitys():
    found = label_selector("app.kubernetes.io/name=web,tier in (a,b),x notin (c),y!=1,empty=,has,!canary")
    assert [tuple(each.values()) for each in found["matchExpressions"]] == [
        ("app.kubernetes.io/name", "In", ["web"]),
        ("tier", "In", ["a", "b"]),
        ("x", "NotIn", ["c"]),
        ("y", "NotIn", ["1"]),
        ("empty", "In", [""]),
        ("has", "Exists"),
        ("canary", "DoesNotExist"),
    ]
