import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.outline import object_digest, of_pod_template
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.request import Request
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.secrets import masked
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.setting import read
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError


@pytest.mark.parametrize("url", ["/?keyword={}", "/?key={}", "/?a=1&author={}", "/?a=1;passenger={}", "/?q={}"])
def test_a_parameter_that_is_no_credential_tells_two_requests_apart(url):
    assert masked(url.format("socks"), digests=True) != masked(url.format("shoes"), digests=True)


@pytest.mark.parametrize("name", ["token", "api_key", "apiKey", "X-Amz-Signature", "sig", "client_secret", "password"])
def test_a_credential_that_is_renewed_does_not(name):
    assert masked(f"/?{name}=one&q=1", digests=True) == masked(f"/?{name}=two&q=1", digests=True)


@pytest.mark.parametrize("digests", [False, True])
@pytest.mark.parametrize(
    "url",
    [
        *("/?key=hunter2", "/?code=hunter2", "/?%74oken=hunter2", "/?a=1;sig=hunter2", "/?next=/a?jwt=hunter2"),
        *("/p;token=hunter2", "http://shop/p;jsessionid=hunter2?q=1", "/#access_token=hunter2"),
        *("/hooks/T1/hunter2AbCdEfGhIjKlMnOp", "/?k=hunter2AbCdEfGhIjKlMnOp"),
    ],
)
def test_what_might_be_secret_is_hidden(url, digests):
    assert "hunter2" not in masked(url, digests=digests)


def test_an_ordinary_url_is_shown_whole():
    url = "https://a1b2c3d4e5f6a7b8c9d0e1f2.elb.example:8443/internationalizations/42?q=socks&page=2"
    assert masked(url) == url


def test_a_path_without_its_slash_is_not_quoted():
    with pytest.raises(InputError, match="begin with a slash") as caught:
        read(Request, {"path": "token=hunter2"})
    assert "hunter2" not in str(caught.value)


def template(delay=0, level="info", password="hunter2"):
    container = {
        "name": "web",
        "image": "shop:1",
        "args": ["--database=postgres://shop:hunter2@db"],
        "env": [{"name": "LOG_LEVEL", "value": level}, {"name": "DB_PASSWORD", "value": password}],
        "readinessProbe": {
            "initialDelaySeconds": delay,
            "httpGet": {"path": "/up?key=hunter2", "httpHeaders": [{"name": "X-Probe", "value": "hunter2"}]},
        },
        "lifecycle": {"preStop": {"exec": {"command": ["logout", "hunter2"]}}},
    }
    return {"metadata": {"annotations": {"vault": "hunter2"}}, "spec": {"containers": [container]}}


def test_a_pod_templates_outline_shows_its_numbers_and_none_of_its_free_text():
    found = of_pod_template(template(delay=10))
    assert found["containers"]["web"]["readinessProbe"]["initialDelaySeconds"] == 10
    assert "hunter2" not in str(found)
    assert found != of_pod_template(template(delay=10, level="debug"))
    assert found == of_pod_template(template(delay=10, password="renewed"))


def test_an_objects_digest_follows_its_content_and_not_its_place_or_credentials():
    def digest(kind, namespace="a", **data):
        return object_digest({"kind": kind, "metadata": {"name": "n", "namespace": namespace}, "data": data})

    assert digest("ConfigMap", threads="4") == digest("ConfigMap", "b", threads="4") != digest("ConfigMap", threads="8")
    assert digest("Secret", url="one") == digest("Secret", url="two") != digest("Secret", dsn="one")
