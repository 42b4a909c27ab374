"""How much of the machine a node offers to pods. Its kubelet is told that the rest is reserved."""

from __future__ import annotations

import os
import re
from decimal import Decimal

from .._errors import InputError

ALL = "all"
_QUANTITY = re.compile(r"(\d{1,15}(\.\d{1,9})?|\.\d{1,9})([mkMGT]|[KMGT]i)?")
_MIB = 1 << 20
_LEAST_MILLICORES = 10
_LEAST_MIB = 64


def _machine_millicores() -> int:
    return (os.cpu_count() or 1) * 1000


def _machine_bytes() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def read_cpu(given: object, name: str) -> str:
    """The amount in millicores, as in `500m`, or `all`."""
    text, most = str(given).strip(), _machine_millicores()
    if text == ALL:
        return ALL
    millicores = int(_amount(text) * 1000)
    if not _LEAST_MILLICORES <= millicores <= most:
        raise InputError(
            f"{name} must be CPU from {_LEAST_MILLICORES}m to this machine's {most}m, or all, not {text!r}."
        )
    return f"{millicores}m"


def read_memory(given: object, name: str) -> str:
    """The amount in whole mebibytes, as in `512Mi`, or `all`."""
    text, most = str(given).strip(), _machine_bytes() // _MIB
    if text == ALL:
        return ALL
    mebibytes = int(_amount(text) / _MIB)
    if not _LEAST_MIB <= mebibytes <= most:
        raise InputError(f"{name} must be memory from {_LEAST_MIB}Mi to this machine's {most}Mi, or all, not {text!r}.")
    return f"{mebibytes}Mi"


def _amount(text: str) -> Decimal:
    """0 for what is no quantity."""
    from kubernetes.utils import parse_quantity  # The import takes a second.

    return Decimal(parse_quantity(text) if _QUANTITY.fullmatch(text) else 0)


def offered(cpu: str, memory: str) -> tuple[int, int]:
    """The millicores and the bytes of a node of that size."""
    millicores = _machine_millicores() if cpu == ALL else int(_amount(cpu) * 1000)
    return millicores, _machine_bytes() if memory == ALL else int(_amount(memory))


def reserved(cpu: str, memory: str) -> dict[str, str]:
    """The kubelet's `systemReserved` for a node of that size."""
    millicores, memory_bytes = offered(cpu, memory)
    rest = {"cpu": (_machine_millicores() - millicores, "m"), "memory": (_machine_bytes() - memory_bytes, "")}
    return {resource: f"{amount}{unit}" for resource, (amount, unit) in rest.items() if amount}
