from ansible_collections.scalebench.kube.plugins.module_utils._ansible import masked


def test_secrets_are_masked_at_any_depth_and_the_longest_first():
    result = {"msg": "Bearer abc-def was refused", "seen": [{"token": "abc"}, ("x abc", 1, None)]}
    assert masked(result, {"", "abc", "abc-def"}) == {
        "msg": "Bearer ******** was refused",
        "seen": [{"token": "********"}, ["x ********", 1, None]],
    }
