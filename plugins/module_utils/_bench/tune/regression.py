"""Least squares with weights that cannot be negative, for a handful of columns."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from .rules import Array

# A further column must lower the squared error to this share, or the simpler answer stands.
_WORTH_A_COLUMN = 0.9


def non_negative(columns: Array, values: Array) -> tuple[Array, float]:
    """The weight of each column, and the sum of the squared errors. Of equal answers the earlier columns win."""
    best, least = np.zeros(columns.shape[1]), float(values @ values)
    rounding = least * 1e-12
    for size in range(1, columns.shape[1] + 1):
        to_beat = least * _WORTH_A_COLUMN
        for chosen in map(list, combinations(range(columns.shape[1]), size)):
            weights = np.zeros(columns.shape[1])
            weights[chosen] = np.linalg.lstsq(columns[:, chosen], values, rcond=None)[0]
            error = float(np.sum((columns @ weights - values) ** 2))
            if weights.min() >= 0 and error < min(to_beat, least) - rounding:
                best, least = weights, error
    return best, least
