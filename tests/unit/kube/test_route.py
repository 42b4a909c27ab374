import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._kube.route import proxy_for, server_address


@pytest.mark.parametrize(
    ("server", "no_proxy", "proxied"),
    [
        ("api.example.com", "", True),
        ("api.example.com", "*", False),
        ("api.example.com", "other.org, Example.com", False),
        ("api.example.com", "*.example.com", False),
        ("example.com", ".example.com", True),
        ("badexample.com", "example.com", True),
        ("example.com:6443", "example.com:6443", False),
        ("example.com", "example.com:6443", True),
        ("10.1.2.3", "10.0.0.0/8", False),
        ("10.1.2.3", "10.1.2.4,3.0.0.0/8", True),
        ("[fd00::1]:6443", "[fd00::1]:6443", False),
        ("localhost:6443", "", False),
        ("127.0.0.2", "", False),
        ("[::1]", "", False),
        ("http://example.com", "", False),
    ],
)
def test_which_servers_the_environments_proxy_is_for(server, no_proxy, proxied):
    environ = {"https_proxy": "proxy:3128", "NO_PROXY": no_proxy}
    proxy = proxy_for(server_address(server), option=None, proxy_url="", no_proxy=None, environ=environ)
    assert (proxy and proxy.url) == ("http://proxy:3128" if proxied else None)
