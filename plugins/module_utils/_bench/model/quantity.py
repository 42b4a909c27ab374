"""Kubernetes quantities, such as 250m or 1Gi."""

from __future__ import annotations


def amount(quantity: str | float) -> float:
    """The quantity as a number: 250m is 0.25."""
    if isinstance(quantity, int | float):
        return quantity
    from kubernetes.utils import parse_quantity  # The import takes a second.

    return float(parse_quantity(quantity))
