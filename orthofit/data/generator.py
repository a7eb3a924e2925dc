"""Correlated trivariate normal data that morph continuously as the correlations change."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from orthofit.errors import TableError

from .table import Table

Triple = tuple[float, float, float]
ROUNDING = 1e-12


def compute_feasible_range(a: float, b: float) -> tuple[float, float]:
    """Return the values that a third correlation may take beside `a` and `b`.

    These keep the determinant of the correlation matrix from going negative.
    """
    reach = math.sqrt((1 - a * a) * (1 - b * b))
    return max(a * b - reach, -1), min(a * b + reach, 1)


def compute_feasible_ranges(correlations: Triple) -> list[tuple[float, float]]:
    """Return each correlation's range, given the other two."""
    xy, xz, yz = correlations
    return [
        compute_feasible_range(xz, yz),
        compute_feasible_range(xy, yz),
        compute_feasible_range(xy, xz),
    ]


def describe_range(low: float, high: float) -> str:
    """Describe a range, rounding inwards so that the values named are themselves possible."""
    first, last = math.ceil(low * 100 - 1e-9) / 100, math.floor(high * 100 + 1e-9) / 100
    if first < last:
        words = f"lie between {first:g} and {last:g}"
    else:
        words = f"be {first if first == last else (low + high) / 2:.12g}"
    return words.replace("-", "−")


def check_feasible(correlations: Triple) -> None:
    """Raise TableError if no data can have these correlations."""
    xy, xz, yz = correlations
    low, high = compute_feasible_range(xy, xz)
    if not low - ROUNDING <= yz <= high + ROUNDING:
        given = f"r_xy = {xy:g} and r_xz = {xz:g}".replace("-", "−")
        raise TableError(
            f"No data can have these three correlations. You have {given}: "
            f"with these two, r_yz must {describe_range(low, high)}."
        )


@lru_cache(maxsize=4)
def _draw_noise(n: int, seed: int) -> tuple[NDArray[np.float64], float]:
    # Drawn row by row, so that more points extend the same cloud.
    noise = np.random.default_rng(seed).standard_normal((n, 3))
    return noise, math.sqrt(np.einsum("ij,ij->i", noise, noise).max())


def get_max_deviation(n: int, seed: int) -> float:
    """Return how many SDs from its mean a coordinate can get, whatever the correlations."""
    return _draw_noise(n, seed)[1]


def generate_table(
    n: int, seed: int, correlations: Triple, means: Triple = (0, 0, 0), sds: Triple = (1, 1, 1)
) -> Table:
    """Return n points whose population has the given correlations (r_xy, r_xz, r_yz)."""
    check_feasible(correlations)
    xy, xz, yz = correlations
    values, vectors = np.linalg.eigh([[1, xy, xz], [xy, 1, yz], [xz, yz, 1]])
    values[values < ROUNDING] = 0
    # The symmetric square root is unique and continuous in the correlations, singular ones too.
    # A Cholesky factor fails at ±1, and eigenvectors alone flip as eigenvalues cross.
    root = (vectors * np.sqrt(values)) @ vectors.T
    columns = (root * np.array(sds)[:, None]) @ _draw_noise(n, seed)[0].T
    columns += np.array(means)[:, None]
    return Table.from_columns("Generated data", dict(zip("xyz", columns, strict=True)))
