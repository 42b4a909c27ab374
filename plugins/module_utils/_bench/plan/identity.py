"""What the role adds to a run's identity: that which affects the result, whatever the files are called."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._errors import InputError
from ..._kube.documents import objects_in
from ..._kube.resources import HPAS, Object, dig
from ..._values import as_text
from ..._yaml import read_bytes
from ..model.lines import Identity
from ..model.outline import object_digest, of_pod_template
from ..model.secrets import HIDDEN, fingerprint, is_credential, might_be_secret
from ..model.setting import identity
from .manifests import Manifests, template_variables
from .playbook import Playbook
from .providers.base import Cluster
from .settings import DECLARED, PREFIX
from .templates import variables_read_by
from .variant import Variant

# A number, a version, a quantity or a boolean. A word might be a password.
_HARMLESS = re.compile(r"-?\d{1,5}(\.\d{1,5})*(m|ms|s|h|[kMGT]|[KMGT]i|%)?|true|false")
# Names that the identity has for what a run found.
_FOUND = ("objects", "hpa", "hpa_spec", "containers", "pod_template", "kubernetes_version", "machine_types")
# Ansible's own variables, and the role's, which a record holds as settings.
_NOT_THE_USERS = re.compile(
    rf"(_|ansible_|inventory_|role_|{PREFIX}).*|hostvars|vars|groups|group_names|playbook_dir|play_hosts|omit|environment"
)


def of_variant(variant: Variant, manifests: Manifests, hpa: str, cluster: Cluster, playbook: Playbook) -> Identity:
    """The option `identity` of hpa_measure. `hpa` names the autoscaler that is measured."""
    settings = _of_settings(variant)
    objects = _users_objects(variant, manifests)
    settings["objects"] = {_title(obj): object_digest(obj) for obj in _not_in_the_subject(objects, hpa)}
    variables = template_variables(variant, cluster)
    for name in sorted(variables_read_by(variant.settings.workload.templates) & set(playbook.variable_names())):
        if name not in variables and not _NOT_THE_USERS.fullmatch(name):
            key = f"variables.{name}" if name in DECLARED or name in _FOUND else name
            settings[key] = _of_variable(name, variables, objects, playbook)
    ignored = variant.settings.provider.not_in_identity()
    if not variant.settings.workload.is_users:
        ignored.append("pod_template")  # The built-in workload follows from its settings.
    ignored += _random_in_pod_templates(manifests)
    return {"settings": settings, "ignored": ignored}


def of_deployed(variant: Variant) -> Identity:
    """The record's subject has the HPA's spec and the pod template, so another release of the service is no repeat.

    The machine types are those of all nodes, which in a shared cluster come and go for other workloads.
    """
    return {"settings": _of_settings(variant), "ignored": ["machine_types"]}


def _of_settings(variant: Variant) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for group in variant.settings:
        settings |= identity(group)
    for name, value in variant.public_swept.items():
        if name in DECLARED and settings[name] is None:  # Such as manifests, whose paths name the sweep's groups.
            settings[name] = _relative(value)
    return settings


def _random_in_pod_templates(manifests: Manifests) -> Iterator[str]:
    """The names of what a chart makes anew for each run, such as `pod_template.annotations.rollme`."""
    for pair in zip(manifests.definition, manifests.stable_definition, strict=True):
        rendered, stable = (dig(obj, "spec", "template") for obj in pair)
        if rendered != stable:
            yield from _differing(of_pod_template(rendered), of_pod_template(stable), "pod_template")


def _differing(first: Any, second: Any, name: str) -> Iterator[str]:
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        for key, value in first.items():
            yield from _differing(value, second[key], f"{name}.{key}")
    elif first != second:
        yield name


def _relative(value: Any) -> Any:
    """The value without the working directory in its paths."""
    if isinstance(value, list):
        return [_relative(each) for each in value]
    if isinstance(value, dict):
        return {key: _relative(each) for key, each in value.items()}
    if isinstance(value, str) and Path(value).is_relative_to(Path.cwd()):
        return str(Path(value).relative_to(Path.cwd()))
    return value


def _not_in_the_subject(objects: list[Object], hpa: str) -> list[Object]:
    """Without the HPA and its target's pod template, which a record holds field by field."""
    measured = [obj for obj in objects if _title(obj) == f"{HPAS.kind}/{hpa}"]
    targets = {"{kind}/{name}".format(**obj["spec"]["scaleTargetRef"]) for obj in measured}
    return [
        obj | {"spec": dig(obj, "spec", default={}) | {"template": None}} if _title(obj) in targets else obj
        for obj in objects
        if obj not in measured
    ]


def _users_objects(variant: Variant, manifests: Manifests) -> list[Object]:
    """Of the manifests and the job. A namespace is no part of the identity."""
    objects = manifests.stable_objects if variant.settings.workload.is_users else []
    job = read_bytes(manifests.job_file) if manifests.job_file else manifests.job
    if job:
        objects += objects_in(job, "the job", generate_name=True)
    return [obj for obj in objects if obj["kind"] != "Namespace"]


def _title(obj: Object) -> str:
    return f"{obj['kind']}/{obj['metadata'].get('name') or obj['metadata']['generateName']}"


def _of_variable(name: str, variables: dict[str, Any], objects: list[Object], playbook: Playbook) -> Any:
    """A variable that a template reads: its value if that cannot be a secret, else its digest."""
    try:
        value = playbook.variable(name, variables)
    except InputError:  # The template rendered, so it does not use the value.
        return None
    text = as_text(value)
    if text.startswith(("/", "~")):  # What a template read from that path counts through its objects.
        return None
    if _is_used_as_a_secret(text, objects):
        return HIDDEN
    is_image = any(f'"image": {json.dumps(text)}' in json.dumps(obj) for obj in objects)
    if not might_be_secret(name) and (is_image or _HARMLESS.fullmatch(text)):
        return value
    return fingerprint(name, value)


def _is_used_as_a_secret(text: str, objects: list[Object]) -> bool:
    encoded = base64.b64encode(text.encode()).decode()
    as_a_word = re.compile(rf"(?<!\w){re.escape(text)}(?!\w)")
    secrets = (secret for obj in objects for secret in _secrets(obj, inside=obj["kind"] == "Secret"))
    return any(secret == encoded or as_a_word.search(secret) for secret in secrets)


def _secrets(value: Any, *, inside: bool) -> Iterator[str]:
    """The values in a Secret, and those under a credential's name, such as an environment variable's."""
    if isinstance(value, list):
        for each in value:
            yield from _secrets(each, inside=inside)
    elif isinstance(value, dict):
        for key, each in value.items():
            name = as_text(value.get("name")) if key == "value" else str(key)
            if key not in ("apiVersion", "kind", "metadata"):
                yield from _secrets(each, inside=inside or is_credential(name))
    elif inside:
        yield as_text(value)
