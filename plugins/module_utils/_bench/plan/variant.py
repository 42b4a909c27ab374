"""One combination of settings: held against each other, and with nothing left open."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ..._errors import InputError
from ..._names import nearest
from ..model.request import has_own_path
from ..model.secrets import digest, is_credential
from ..model.setting import settings_of
from . import built_in, built_in_manifests, chart_values, load
from .account import GoogleAccount
from .built_in import OF_THE_HPA, BuiltInSettings
from .playbook import Playbook
from .providers.registry import PROVIDERS
from .requests import with_request_files_found
from .settings import DECLARED, PREFIX, Settings, with_files_found
from .sources import with_sources_found
from .templates import variables_read_by
from .workload import FOR_A_CHART, FOR_MANIFESTS


@dataclass(frozen=True)
class Variant:
    settings: Settings
    swept: dict[str, Any]  # The sweep's values that make it, of settings, a chart's values and templates' variables.

    @property
    def template_variables(self) -> dict[str, Any]:
        others = (*DECLARED, *self.swept_values)
        return {name: value for name, value in self.swept.items() if name not in others}

    @property
    def swept_values(self) -> dict[str, Any]:
        """The chart's, by names such as `values.image.tag`."""
        return {name: value for name, value in self.swept.items() if chart_values.is_swept_value(name)}

    @property
    def public_swept(self) -> dict[str, Any]:
        """With a digest in place of a credential."""
        return {name: _public(name, value) for name, value in self.swept.items()}


def _public(name: str, value: Any) -> Any:
    if name == "values":
        return chart_values.public_layers(value)
    if chart_values.is_swept_value(name):
        return chart_values.public_value(name, value)
    return digest(value) if is_credential(name) and isinstance(value, str) else value


def make_variant(given: Mapping[str, Any], swept: dict[str, Any], playbook: Playbook, *, teardown: bool) -> Variant:
    """`given` holds the settings that are set."""
    values = {**given, **{name: value for name, value in swept.items() if name in DECLARED}}
    _refuse_strays(values)
    if not (values.get("manifests") or values.get("chart") or values.get("deployed")):
        values.setdefault("path", built_in_manifests.PATH)
    settings = _completed(Settings.of(with_files_found(values, playbook)), playbook, teardown=teardown)
    variant = Variant(settings, swept)
    _check_template_variables(variant)
    if variant.swept_values and not settings.workload.chart:
        raise InputError(f"{PREFIX}sweep names {next(iter(variant.swept_values))}, and {PREFIX}chart is not set.")
    return variant


def _completed(settings: Settings, playbook: Playbook, *, teardown: bool) -> Settings:
    """A teardown sends no load, so it needs no hosts for it, and no cluster that could run it."""
    settings = replace(settings, workload=with_sources_found(settings.workload, playbook))
    size = settings.built_in.size or settings.provider.default_size
    settings = replace(settings, load=load.with_stages(settings.load, built_in.PROFILES[size], playbook))
    if settings.workload.is_built_in:
        workload = built_in.complete(settings.built_in, size, disrupted=settings.load.disrupts)
        settings = replace(settings, built_in=workload)
    if teardown:
        return settings
    _require_opt_in(settings)
    settings = replace(settings, request=with_request_files_found(settings.request, settings.load.locustfile, playbook))
    settings = replace(settings, load=load.with_traffic_read(settings.load, playbook))
    settings = replace(settings, load=load.with_origin(settings.load, settings.provider, playbook))
    return replace(settings, provider=settings.provider.for_benchmark(settings))


def _require_opt_in(settings: Settings) -> None:
    workload, changed = settings.workload, settings.built_in.hpa_change.as_data()
    if workload.deployed and changed and not workload.allow_hpa_changes:
        raise InputError(
            f"{PREFIX}{next(iter(changed))} would change the HPA {workload.deployed}, which is yours. "
            f"To allow that, set {PREFIX}allow_hpa_changes=true. The HPA is put back afterwards."
        )


def _refuse_strays(values: Mapping[str, Any]) -> None:
    """Refuse a setting that would have no effect beside the others."""

    refuse = partial(_refuse, values)
    settings = Settings.of(values)
    chosen = settings.cluster.provider
    for name in values:
        providers = _providers_with(name, uploads=settings.results.uploads)
        if providers and chosen not in providers:
            refuse([name], f"is used only with {PREFIX}provider={' or '.join(providers)}, and the provider is {chosen}")
    _refuse_strays_of_the_workload(values, settings)
    if not settings.workload.chart:
        refuse(FOR_A_CHART, f"goes with {PREFIX}chart, which is not set")
    if settings.request.url:
        refuse(("service", "port"), f"finds an address, and {PREFIX}url already gives one")
        if has_own_path(settings.request.url):
            refuse(("path",), f"is set, and {PREFIX}url has a path of its own")


def _refuse_strays_of_the_workload(values: Mapping[str, Any], settings: Settings) -> None:
    refuse = partial(_refuse, values)
    of_the_pods = [name for name in settings_of(BuiltInSettings) if name not in OF_THE_HPA]
    if settings.workload.deployed:
        if settings.provider.manages_clusters:
            refuse(["deployed"], f"needs {PREFIX}provider=existing, and the provider is {settings.cluster.provider}")
        deploying = ("manifests", "chart", "job", "namespace", "scale_target", *of_the_pods)
        refuse(deploying, f"is for a workload that the run deploys, and {PREFIX}deployed names one that runs already")
    elif settings.workload.is_users:
        own = "chart" if settings.workload.chart else "manifests"
        refuse(of_the_pods, f"shapes the built-in workload, which {PREFIX}{own} replaces")
    else:
        refuse(FOR_MANIFESTS, f"goes with {PREFIX}manifests, {PREFIX}chart or {PREFIX}deployed, and none is set")


def _refuse(values: Mapping[str, Any], names: Iterable[str], why: str) -> None:
    for name in names:
        if values.get(name) not in (None, [], {}):
            raise InputError(f"{PREFIX}{name} {why}.")


def _providers_with(name: str, *, uploads: bool) -> list[str]:
    """The providers that a setting is for. Empty if it does not depend on the provider."""
    if name in settings_of(GoogleAccount) and not uploads:
        return [each.name for each in PROVIDERS.values() if each.uses_google_account]
    return [each.name for each in PROVIDERS.values() if name in settings_of(each)]


def _check_template_variables(variant: Variant) -> None:
    """What is swept and is no setting is a variable for the user's templates. One that none reads is a typo."""
    if not variant.template_variables:
        return
    read = variables_read_by(variant.settings.workload.templates)
    for name in variant.template_variables:
        if name not in read:
            sweepable = [each for each, declared in DECLARED.items() if declared.sweepable]
            raise InputError(
                f"{PREFIX}sweep names {name}, which is no setting, and no template of yours uses it. "
                + nearest(name, [*sweepable, *read])
            )
