import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import DeadlineError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.client import Client
from ansible_collections.scalebench.kube.plugins.module_utils._kube.errors import ApiError
from ansible_collections.scalebench.kube.plugins.module_utils._kube.options import Connection
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import Resource, Selection
from ansible_collections.scalebench.kube.plugins.module_utils._kube.watch import Watch
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

MAPS = Resource("v1", "ConfigMap", "configmaps", namespaced=True)


class Scene:
    """A watch through the relay, and changes made past it."""

    def __init__(self, watch, api, namespace):
        self.watch, self.api, self.namespace, self.events = watch, api, namespace, []

    def create(self, name):
        self.api("POST", MAPS.path(self.namespace), body={"metadata": {"name": name, "labels": {"t": "1"}}})

    def sees(self, *names, seconds=40):
        def pending():
            seen = sorted(obj["metadata"]["name"] for obj in self.watch.objects("maps"))
            return None if seen == sorted(names) else str(seen)

        self.watch.until("the maps", pending, Task().deadline(seconds), on_events=self.events.extend)

    def of(self, kind):
        return [event for event in self.events if event.kind == kind]


@pytest.fixture
def scene(plane, relay, api, namespace, request):
    client = Client(Connection(kubeconfig=str(plane.kubeconfig), host=f"127.0.0.1:{relay.port}"), Task())
    with Watch(client, {"maps": Selection(MAPS, namespace, labels="t=1")}, getattr(request, "param", 2)) as watch:
        scene = Scene(watch, api, namespace)
        scene.sees()
        scene.create("a")
        scene.sees("a")
        yield scene


def test_the_end_of_a_window_is_no_gap_and_a_timeout_says_what_was_seen(scene):
    with pytest.raises(DeadlineError, match=r"Waited 5 s for the maps. Last seen: \['a'\]"):
        scene.sees("never", seconds=5)
    scene.create("b")
    scene.sees("a", "b")
    assert scene.of("lost") == []
    assert [event.obj["metadata"]["name"] for event in scene.of("put")] == ["a", "b"]


def test_after_a_drop_it_resumes_and_misses_nothing(scene, relay):
    relay.refusing = True
    relay.drop()
    scene.create("brief")
    scene.api("DELETE", MAPS.path(scene.namespace, "brief"))
    scene.create("b")
    relay.refusing = False
    scene.sees("a", "b")
    assert [event.obj["metadata"]["name"] for event in scene.of("delete")] == ["brief"]
    assert "dropped" in str(scene.of("lost")[0].error)


def test_silence_is_noticed_and_the_gap_reaches_back_to_the_last_word(scene, relay):
    relay.silence()
    silenced = Task().clock.now()
    scene.create("b")
    scene.sees("a", "b")
    assert scene.of("lost")[0].at <= silenced < scene.of("synced")[-1].at


@pytest.mark.parametrize("scene", [60], indirect=True)
def test_an_audit_finds_a_silence_that_is_not_yet_overdue(scene, relay):
    assert scene.watch.audit() == []
    relay.silence()
    scene.create("b")
    assert [event.kind for event in scene.watch.audit(seconds=0.5)] == ["lost"]


def test_after_a_restart_and_a_410_it_lists_again(scene, relay, plane):
    scene.create("stays")
    scene.sees("a", "stays")
    relay.refusing = True
    relay.drop()
    scene.api("DELETE", MAPS.path(scene.namespace, "a"))
    scene.create("b")
    plane.stop_api_server()
    plane.compact()
    relay.refusing = False
    plane.start_api_server()
    scene.events.clear()
    scene.sees("stays", "b")
    assert 410 in [getattr(event.error, "code", None) for event in scene.of("lost")]
    changes = [(event.kind, event.obj["metadata"]["name"], event.listed) for event in scene.events if event.obj]
    assert changes == [("delete", "a", True), ("put", "b", True)]


def test_a_missing_permission_fails_with_the_servers_words(plane):
    client = Client(Connection(kubeconfig=str(plane.kubeconfig), impersonate_user="nobody"), Task())
    with Watch(client, {"maps": Selection(MAPS)}) as watch, pytest.raises(ApiError, match='"nobody" cannot list'):
        watch.until("the maps", lambda: None, Task().deadline(30))
