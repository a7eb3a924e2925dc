"""Search a sample for the flat that is nearest to most of its rows, to start a robust fit."""

from typing import NamedTuple

import numpy as np

from .arrays import Mask, Matrix, Vector, compute_row_norms
from .scatter import compute_triangular_root

_QUANTILES = (0.5, 0.65)  # a candidate is judged by its distances at these quantiles
_MAX_STARTS = 500
_MAX_MULTIPLICATIONS = 3e7  # for all starts
_REFINED_STARTS = 5
_CONCENTRATION_STEPS = 3
_PROBE_COUNT = 30  # rows tried as the centre of a cluster
_THINNER_RATIO = 4  # of median distances, for a flat found among all rows to be preferred


class _Candidate(NamedTuple):
    nearest: Mask  # (n,) the majority of the searched rows that is nearest to the flat
    scores: Matrix  # (n, dim) of all rows
    median_square: float  # of the distances of all rows


def compute_majority_size(n: int, dim: int) -> int:
    """Return the fewest of n rows that a flat must rest on: the highest breakdown point."""
    return (n + dim + 2) // 2


def find_consensus(working: Matrix, dim: int) -> tuple[Mask, Mask]:
    """Return which of the (n, p) rows are central, and the majority of those nearest one flat.

    Only central rows are searched, since a distant group can pull a flat through itself with a
    tilt too slight for the other rows to show.
    """
    n, p = working.shape
    if p > n:
        working = compute_triangular_root(working.T).T  # the same rows, in their own span
    central, nearest, median_square = _search_central_rows(working, dim)
    # A dense part of a bare majority looks like a cluster, and its far end like a distant group.
    # So all rows are searched too, by the median alone, and a much thinner flat is preferred.
    every_row = np.ones(n, dtype=bool)
    alternative = _search_flats(working, every_row, dim, _QUANTILES[0])
    if n >= _PROBE_COUNT and alternative.median_square * _THINNER_RATIO**2 < median_square:
        return every_row, alternative.nearest
    return central, nearest


def _search_central_rows(working: Matrix, dim: int) -> tuple[Mask, Mask, float]:
    eligible = ~_find_cluster_rows(working, dim)
    central = _find_central_rows(working, eligible, dim)
    nearest, scores, median_square = _search_flats(working, central, dim)

    # Across a narrow strip, a row can be distant without being far from the centre.
    scores -= np.median(scores[eligible], axis=0)
    widths = np.quantile(np.abs(scores[eligible]), _QUANTILES[1], axis=0)
    if widths.min() > 0:
        narrower = central & _find_central_rows(scores / widths, eligible, dim)
        if 0.9 * central.sum() > narrower.sum() >= compute_majority_size(int(eligible.sum()), dim):
            central = narrower
            nearest, _, median_square = _search_flats(working, central, dim)
    return central, nearest, median_square


def _find_cluster_rows(rows: Matrix, dim: int) -> Mask:
    """Flag most of a cluster that holds a fifth of the rows in a small part of the cloud.

    Every flat through a cluster fits all of it, so its rows would outweigh the others.
    """
    n = len(rows)
    is_clustered = np.zeros(n, dtype=bool)
    if n < max(_PROBE_COUNT, 4 * (dim + 1)):
        return is_clustered
    distances = np.array([compute_row_norms(rows - probe) for probe in rows[:_PROBE_COUNT]])
    ordered = np.sort(distances, axis=1)
    tightest = ordered[:, n // 5].argmin()
    radius = ordered[tightest, n // 5]
    if radius < 0.1 * ordered[tightest, int(_QUANTILES[1] * n)]:
        is_clustered[distances[tightest] <= 2 * radius] = True
        is_clustered[::4] = False
    return is_clustered


def _find_central_rows(rows: Matrix, allowed: Mask, dim: int) -> Mask:
    """Flag the allowed rows that lie within a few typical radii of their middle."""
    rows = rows[allowed]
    n = len(rows)
    majority_size = compute_majority_size(n, dim)
    radii = compute_row_norms(rows - np.median(rows, axis=0))
    for _ in range(2):
        radii = compute_row_norms(rows - rows[np.argsort(radii)[:majority_size]].mean(axis=0))
    ordered = np.sort(radii)
    max_radius = min(6 * ordered[n // 2], 2 * ordered[int(_QUANTILES[1] * n)])
    central = allowed.copy()
    central[allowed] = radii <= max(
        max_radius, ordered[min(max(majority_size, 3 * (dim + 1)), n) - 1]
    )
    return central


def _search_flats(
    working: Matrix, allowed: Mask, dim: int, quantile: float = _QUANTILES[1]
) -> _Candidate:
    """Return the flat with the least cost over the allowed rows."""
    rows = working[allowed]
    n, p = rows.shape
    majority_size = compute_majority_size(n, dim)

    # Flats through dim + 1 random rows: enough that some miss 40% clutter, if the limits allow.
    start_count = min(
        15 / 0.6 ** min(dim + 1, 10), _MAX_STARTS, _MAX_MULTIPLICATIONS / (n * p * dim)
    )
    draws = np.random.default_rng(0).random((max(int(start_count), _REFINED_STARTS), n))
    vertices = rows[np.argpartition(draws, dim, axis=1)[:, : dim + 1]]
    edges = (vertices[:, 1:] - vertices[:, :1]).transpose(0, 2, 1)
    squares = _compute_squared_distances(
        rows, vertices[:, :1], np.linalg.qr(edges)[0].transpose(0, 2, 1)
    )
    best_starts = squares[
        np.argsort(_compute_costs(squares, majority_size, quantile), kind="stable")[
            :_REFINED_STARTS
        ]
    ]

    # In many dimensions hardly any draw is clean, so the innermost rows are a start too.
    squares = np.vstack([best_starts, compute_row_norms(rows - np.median(rows, axis=0))])
    for _ in range(_CONCENTRATION_STEPS):
        chosen = rows[np.argpartition(squares, majority_size - 1, axis=1)[:, :majority_size]]
        means = chosen.mean(axis=1, keepdims=True)
        bases = np.linalg.svd(chosen - means, full_matrices=False)[2][:, :dim]
        squares = _compute_squared_distances(rows, means, bases)

    best = _compute_costs(squares, majority_size, quantile).argmin()
    nearest = np.zeros(len(working), dtype=bool)
    nearest[np.flatnonzero(allowed)[np.argsort(squares[best], kind="stable")[:majority_size]]] = (
        True
    )
    median_square = np.median(_compute_squared_distances(working, means[[best]], bases[[best]]))
    return _Candidate(nearest, (working - means[best]) @ bases[best].T, float(median_square))


def _compute_squared_distances(rows: Matrix, points: Matrix, bases: Matrix) -> Matrix:
    """Return the (s, n) squared distances from s flats: (s, 1, p) points, (s, dim, p) bases."""
    residuals = np.ascontiguousarray(rows.T) - points.transpose(0, 2, 1)
    residuals -= bases.transpose(0, 2, 1) @ (bases @ residuals)
    return np.einsum("spn,spn->sn", residuals, residuals)


def _compute_costs(squares: Matrix, majority_size: int, quantile: float) -> Vector:
    """Return the (s,) log product of two quantiles of the (s, n) squared distances.

    The median alone resists most clutter, but can prefer a tight cluster plus a slice of the flat.
    """
    ranks = [majority_size - 1, max(majority_size - 1, int(quantile * squares.shape[1]) - 1)]
    return np.log(np.sort(squares, axis=1)[:, ranks] + 1e-300).sum(axis=1)
