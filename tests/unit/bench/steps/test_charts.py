"""From the settings to the objects that a run deploys, by the real helm and kustomize."""

import importlib
import json
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan import identity, manifests, public
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.plan import make_plan
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.playbook import ModuleFailedError
from ansible_collections.scalebench.kube.plugins.module_utils._bench.plan.providers.base import Cluster
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps import checks
from ansible_collections.scalebench.kube.plugins.module_utils._bench.steps.context import Context
from ansible_collections.scalebench.kube.plugins.module_utils._bench.workload.relocation import relocate
from ansible_collections.scalebench.kube.plugins.module_utils._errors import ScalebenchError
from ansible_collections.scalebench.kube.plugins.module_utils._task import Task

from tests.support.charts import helm, write
from tests.support.modules import call
from tests.support.plans import Play
from tests.support.played import workload

SCALING = {"autoscaling": {"enabled": True}, "resources": {"requests": {"cpu": "100m"}}}
OVERLAY = """
namespace: prod
namePrefix: prod-
resources: [../base]
patches:
  - target: {kind: HorizontalPodAutoscaler}
    patch: '[{"op": "replace", "path": "/spec/maxReplicas", "value": 9}]'
"""


@pytest.fixture(autouse=True)
def web(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    helm("create", "web")
    return tmp_path / "web"


class Checking(Play):
    """Runs the modules that need no cluster, but for the load generator."""

    def __init__(self, **settings):
        super().__init__(provider="existing", **settings)
        self.plan = make_plan(self)

    def call(self, module, options):
        if module == "hpa_generator":
            return {}
        found = importlib.import_module(f"ansible_collections.scalebench.kube.plugins.modules.{module}").MODULE
        result = call(found, **{name: value for name, value in options.items() if value is not None})
        if result.get("failed"):
            raise ModuleFailedError(result)
        return result

    def registered(self, name):
        return {"plan": asdict(self.plan)}

    def workloads(self):
        return checks.check_inputs(Context(self, Task(), {}))["workloads"]

    def objects(self, variant=0):
        found = manifests.render(self.plan.variants[variant], Cluster(), self).stable_objects
        return {obj["kind"]: obj for obj in found}

    def identity(self):
        variant = self.plan.variants[0]
        return identity.of_variant(variant, manifests.render(variant, Cluster(), self), "bench-web", Cluster(), self)


def test_a_new_chart_is_measurable_without_its_test_hook():
    play = Checking(chart="web", values=SCALING, namespace="copy", release="pr")
    assert play.workloads() == [{"namespace": "copy", "hpa": "pr-web", "service": "pr-web", "port": None}]
    assert set(play.objects()) == {"ServiceAccount", "Service", "Deployment", "HorizontalPodAutoscaler"}


def test_an_archive_gives_what_its_folder_does():
    helm("package", "web")
    assert Checking(chart="web-0.1.0.tgz", values=SCALING).objects() == Checking(chart="web", values=SCALING).objects()


def test_later_values_win_and_the_sweep_wins_over_all(tmp_path):
    first = "\ufeffautoscaling: {enabled: true, minReplicas: 2, maxReplicas: 3}\r\n"
    write(tmp_path, {"first.yml": first, "second.yml.j2": "autoscaling: {minReplicas: {{ 1 + 3 }}}"})
    sweep = {"values.autoscaling.maxReplicas": "5, 6"}
    play = Checking(chart="web", values=["first.yml", "second.yml.j2", SCALING], sweep=sweep)
    specs = [play.objects(variant)["HorizontalPodAutoscaler"]["spec"] for variant in (0, 1)]
    assert [(spec["minReplicas"], spec["maxReplicas"]) for spec in specs] == [(4, 5), (4, 6)]


def test_values_as_a_surveys_text_keep_their_types():
    play = Checking(chart="web", values="autoscaling:\r\n  enabled: true\r\nserviceAccount:\r\n  create: false\r\n")
    assert set(play.objects()) == {"Service", "Deployment", "HorizontalPodAutoscaler"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chart": "web"}, "no HorizontalPodAutoscaler. Turn it on"),
        ({"chart": "web", "values": {"autoscaling": {"enabled": True}}}, "requests no cpu"),
        ({"chart": "wbe"}, "names wbe, which is not a folder or a file"),
        ({"chart": "https://me:hunter2@charts.example.org/web.tgz"}, "holds a login"),
        ({"chart": "web", "values": "image.tag=v2"}, "not Helm's a.b=c"),
        ({"chart": "web", "values": "gone.yml"}, "names gone.yml, which is not a file"),
        ({"chart": "web", "chart_version": "1.0"}, "is a local one"),
        ({"chart": "web", "values": SCALING, "sweep": {"values.autoscaling.max": [2, 3]}}, "the same objects"),
        ({"chart": "web", "sweep": {"values.hosts[0]": ["a", "b"]}, "values": SCALING}, "sweep its whole list"),
        ({"sweep": {"values.replicaCount": [1, 2]}}, "hpa_bench_chart is not set"),
        ({"values": SCALING}, "goes with hpa_bench_chart"),
        ({"manifests": "web"}, "Give it as hpa_bench_chart"),
        ({"manifests": "web/charts"}, "holds no kustomization and no file"),
    ],
)
def test_what_cannot_be_deployed_is_named(settings, message):
    with pytest.raises(ScalebenchError, match=message):
        Checking(**settings).workloads()


def test_no_value_shows_in_an_error_or_in_the_settings(web):
    write(web, {"templates/check.yaml": '{{ fail (printf "%s is too short" .Values.db.password) }}'})
    play = Checking(chart="web", values={"db": {"password": "hunter2"}}, sweep={"values.db.token": ["abcd", "efgh"]})
    with pytest.raises(ScalebenchError, match=r"check\.yaml.*is too short") as caught:
        play.workloads()
    shown = str(caught.value) + json.dumps(public.of_plan(play.plan))
    assert [secret for secret in ("hunter2", "abcd") if secret in shown] == []


def test_what_a_chart_makes_at_random_is_no_part_of_a_runs_identity(web):
    random = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {salt: {{ randAlpha 9 | quote }}, n: '%s'}}"
    found = []
    for number in (1, 1, 2):
        write(web, {"templates/random.yaml": random.replace("n: '%s'", f"size: '{number}'")})
        found.append(Checking(chart="web", values=SCALING).identity())
    assert found[0] == found[1] != found[2]


def test_an_overlay_is_built_and_moved_to_the_runs_namespace(tmp_path):
    files = {"base/app.yaml": yaml.safe_dump_all(workload()), "base/kustomization.yaml": "resources: [app.yaml]"}
    write(tmp_path, files | {"prod/kustomization.yaml": OVERLAY})
    play = Checking(manifests="prod")
    assert play.objects()["HorizontalPodAutoscaler"]["spec"]["maxReplicas"] == 9
    assert play.workloads() == [{"namespace": "prod", "hpa": "prod-fib", "service": "prod-fib", "port": None}]
    assert Checking(manifests="prod/kustomization.yaml", namespace="copy").workloads()[0]["namespace"] == "copy"

    Path("base/app.yaml").unlink()
    with pytest.raises(ScalebenchError, match=r"(?s)kustomize cannot render.*app\.yaml"):
        play.workloads()


def test_a_folder_gives_its_manifests_and_nothing_else(tmp_path):
    _, deployment, hpa, service, _ = workload()
    files = {"a.yaml": yaml.safe_dump(deployment), "b.json": json.dumps(service), "c.yml.j2": yaml.safe_dump(hpa)}
    write(tmp_path / "k8s", files | {"README.md": "# k8s", "off.yaml": "# kind: Pod", "old/d.yaml": "{"})
    assert set(Checking(manifests="k8s").objects()) == {"Deployment", "Service", "HorizontalPodAutoscaler"}


def test_a_move_takes_the_bindings_along_and_warns_of_addresses():
    def in_shop(kind, name, **content):
        return {"kind": kind, "metadata": {"name": name, "namespace": "shop"}, **content}

    binding = in_shop("RoleBinding", "web", subjects=[{"namespace": "shop"}, {"namespace": "monitoring"}])
    objects = [binding, in_shop("Service", "db"), in_shop("ConfigMap", "web", data={"url": "pg://db.shop.svc:5432"})]
    (warning,) = relocate(objects, "copy")
    assert warning.startswith("ConfigMap copy/web names db.shop")
    assert [each["namespace"] for each in binding["subjects"]] == ["copy", "monitoring"]


@pytest.mark.parametrize(("url", "is_named"), [(None, True), ("http://copy.example.com", False)])
def test_an_ingress_that_the_load_does_not_need_is_named(url, is_named):
    said = []
    play = Checking(chart="web", values=SCALING | {"ingress": {"enabled": True}}, url=url)
    checks.check_inputs(Context(play, Task(show=said.append), {}))
    assert any("Ingress bench-web" in each for each in said) == is_named
