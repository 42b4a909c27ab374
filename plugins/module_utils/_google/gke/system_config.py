"""Reads gcloud's node system config file, whose key names differ from the API's."""

from __future__ import annotations

import re
from typing import Any

from ..._errors import InputError
from ..._values import as_text, boolean
from ..._yaml import read_bytes, typed_documents

_INT64, _SYSCTLS = "int64", "sysctls"
_SIGNALS = ("memoryAvailable", "nodefsAvailable", "nodefsInodesFree", "imagefsAvailable", "imagefsInodesFree")
_EVICTION = dict.fromkeys((*_SIGNALS, "pidAvailable"), str)
_SWAP_SIZE = {"swapSizeGib": _INT64, "swapSizePercent": int}
_FILE: dict[str, Any] = {
    "kubeletConfig": {
        "allowedUnsafeSysctls": list,
        "containerLogMaxFiles": int,
        "containerLogMaxSize": str,
        "cpuCFSQuota": bool,
        "cpuCFSQuotaPeriod": str,
        "cpuManagerPolicy": ("none", "static"),
        "evictionMaxPodGracePeriodSeconds": int,
        "evictionMinimumReclaim": _EVICTION,
        "evictionSoft": _EVICTION,
        "evictionSoftGracePeriod": _EVICTION,
        "imageGcHighThresholdPercent": int,
        "imageGcLowThresholdPercent": int,
        "imageMaximumGcAge": str,
        "imageMinimumGcAge": str,
        "insecureKubeletReadonlyPortEnabled": bool,
        "maxParallelImagePulls": int,
        "memoryManager": {"policy": ("None", "Static")},
        "podPidsLimit": _INT64,
        "singleProcessOomKill": bool,
        "topologyManager": {
            "policy": ("none", "best-effort", "restricted", "single-numa-node"),
            "scope": ("container", "pod"),
        },
    },
    "linuxConfig": {
        "cgroupMode": ("CGROUP_MODE_V1", "CGROUP_MODE_V2"),
        "hugepageConfig": {"hugepage_size1g": int, "hugepage_size2m": int},
        "swapConfig": {
            "enabled": bool,
            "encryptionConfig": {"disabled": bool},
            "bootDiskProfile": _SWAP_SIZE,
            "ephemeralLocalSsdProfile": _SWAP_SIZE,
            "dedicatedLocalSsdProfile": {"diskCount": _INT64},
        },
        "sysctl": _SYSCTLS,
        "transparentHugepageDefrag": str,
        "transparentHugepageEnabled": str,
    },
}
_IN_THE_API = {
    "linuxConfig": "linuxNodeConfig",
    "cpuCFSQuota": "cpuCfsQuota",
    "cpuCFSQuotaPeriod": "cpuCfsQuotaPeriod",
    "hugepageConfig": "hugepages",
    "hugepage_size1g": "hugepageSize1g",
    "hugepage_size2m": "hugepageSize2m",
    "sysctl": "sysctls",
}


def read_system_config(path: str) -> dict[str, Any]:
    """`kubeletConfig` and `linuxNodeConfig`, as far as the file has them."""
    found = typed_documents(read_bytes(path), path)
    if len(found) != 1:
        raise InputError(f"{path} must hold one YAML document, with kubeletConfig or linuxConfig.")
    return dict(_convert(found[0], _FILE, path))


def _convert(value: Any, form: Any, where: str) -> Any:
    """The value as the API takes it. `form` is its part of _FILE."""
    if isinstance(form, dict) or form == _SYSCTLS:
        return _mapping(value, form, where)
    if form is list:
        items = value if isinstance(value, list) else [value]
        return [_text(each, where) for each in items]
    if form is bool:
        if as_text(value).lower() not in ("true", "false"):
            raise InputError(f"{where} must be true or false.")
        return boolean(value, where)
    text = _text(value, where)
    if isinstance(form, tuple):
        return _one_of(form, text, where)
    if form is str:
        return text
    if not re.fullmatch(r"-?[0-9]{1,18}", text):
        raise InputError(f"{where} must be a whole number, not {text[:40]!r}.")
    return int(text) if form is int else str(int(text))


def _mapping(value: Any, form: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{where} must be a mapping.")
    fields: dict[str, Any] = form if isinstance(form, dict) else dict.fromkeys(value, str)
    if unknown := [key for key in value if key not in fields]:
        raise InputError(f"{where} has the unknown key {unknown[0]}. It takes {', '.join(fields)}.")
    return {
        _IN_THE_API.get(key, str(key)): _convert(each, fields[key], f"{where}: {key}")
        for key, each in value.items()
        if each not in (None, "")
    }


def _text(value: Any, where: str) -> str:
    if type(value) not in (str, int, float):
        raise InputError(f"{where} must be a single value. Put a word such as on, no or true in quotes.")
    return str(value).strip()


def _one_of(words: tuple[str, ...], text: str, where: str) -> str:
    for word in words:
        if word.lower() == text.lower():
            return word
    raise InputError(f"{where} must be one of {', '.join(words)}, not {text[:40]!r}.")
