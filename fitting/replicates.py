"""Replicates: rows that measure one sample, and so must share a cross-validation fold."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Matrix, Vector
from .errors import ParameterError, ShapeError
from .factor_matrix import to_dense
from .labels import align_rows
from .regression_data import RegressionData

Indices = NDArray[np.intp]

# Both ratios are of the median distance to the nearest row that has another response.
_DESIGN_RATIO = 0.5  # accepted if most rows with a tied response are this close to another
_DUPLICATE_RATIO = 0.05  # accepted for a single pair
_MIN_DUPLICATE_PREDICTORS = 5  # with fewer that vary, a single close pair can be a coincidence
_MIN_RESPONSE_LEVELS = 5  # with fewer, a shared response says nothing about a shared sample
_MAX_SEARCH_ROWS = 2_000  # above this, only whole groups of tied responses are considered
_MAX_PROBE_ROWS = 200


def resolve_replicates(data: RegressionData, replicates: Any) -> Indices:
    """Return each row's sample, numbered from 0 in order of first appearance.

    Parameters
    ----------
    data : RegressionData
    replicates : "auto", None or array_like of shape (n,)
        "auto" detects replicates, None treats every row as a sample, and an array labels each
        row's sample. A missing label is a sample of its own.
    """
    row_count = len(data.y)
    if replicates is None:
        return np.arange(row_count)
    if isinstance(replicates, str):
        if replicates != "auto":
            message = (
                f'replicates must be "auto", None or a label for each row, not {replicates!r}.'
            )
            raise ParameterError(message, parameter="replicates", value=replicates)
        return _encode_groups(_detect_replicates(data))
    labels = align_rows(replicates, data.row_index, "replicates")
    if hasattr(labels, "factorize"):  # pandas
        codes = labels.factorize()[0]
        labels = np.where(codes < 0, np.nan, codes)
    labels = np.asarray(labels)
    if labels.shape != (row_count,):
        message = f"replicates must have shape ({row_count},), not {labels.shape}."
        raise ShapeError(message, parameter="replicates", shape=labels.shape)
    return _encode_groups(labels.astype(str) if labels.dtype == object else labels)


def _encode_groups(labels: NDArray[Any]) -> Indices:
    if labels.dtype.kind == "i" and (np.diff(labels) > 0).all():
        return np.arange(len(labels))
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True, equal_nan=False)
    return np.argsort(np.argsort(first))[codes]


def _detect_replicates(data: RegressionData) -> Indices:
    """Group the rows that share a response and have nearly the same predictors."""
    row_count = len(data.y)
    sorted_response = np.sort(data.y)
    level_count = 1 + np.count_nonzero(np.diff(sorted_response))
    if level_count == row_count or level_count < _MIN_RESPONSE_LEVELS:
        return np.arange(row_count)
    if row_count <= _MAX_SEARCH_ROWS:
        return _cluster_rows(to_dense(data.x) - data.origin[:-1], data.y)[0]

    # A design with replicates shows in any subset of the responses, so test on one first.
    levels = np.unique(sorted_response)
    chosen = np.random.default_rng(0).permutation(levels)[: _MAX_SEARCH_ROWS // 8]
    rows = np.flatnonzero(np.isin(data.y, chosen))
    rows = rows[:: -(-len(rows) // _MAX_SEARCH_ROWS)]
    x, y = to_dense(data.x[rows]) - data.origin[:-1], data.y[rows]
    groups, is_design = _cluster_rows(x, y, max_rounds=1)
    linked_fraction = (len(y) - len(np.unique(groups))) / max(len(y) - len(np.unique(y)), 1)
    if is_design and linked_fraction > 0.8:
        return np.searchsorted(levels, data.y)
    return np.arange(row_count)


def _cluster_rows(x: Matrix, y: Vector, max_rounds: int = 50) -> tuple[Indices, bool]:
    """Return each row's group, and whether replicates are the rule among tied responses."""
    _, classes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    tied_rows = np.flatnonzero(class_sizes[classes] > 1)
    if not len(tied_rows):
        return np.arange(len(y)), False
    sd = x.std(axis=0)
    standardised = x / np.where(sd > 0, sd, 1.0)
    separations = []
    # Standardising suits mixed units; spectra are better compared as they are.
    for points in (standardised, x):
        separations.append(_estimate_separation(points, classes, tied_rows))
        radius = _DESIGN_RATIO * separations[-1]
        groups = _group_near_rows(points, classes, tied_rows, radius, max_rounds)
        linked_count = np.count_nonzero(np.bincount(groups)[groups] > 1)
        if linked_count >= max(0.6 * len(tied_rows), 6):
            return groups, True
    if np.count_nonzero(sd) < _MIN_DUPLICATE_PREDICTORS:
        return np.arange(len(y)), False
    radius = _DUPLICATE_RATIO * separations[0]
    return _group_near_rows(standardised, classes, tied_rows, radius, max_rounds), False


def _estimate_separation(points: Matrix, classes: Indices, tied_rows: Indices) -> float:
    """Return the median distance from a tied row to the nearest row of another class."""
    probes = tied_rows[:: -(-len(tied_rows) // _MAX_PROBE_ROWS)]
    norms = np.vecdot(points, points)
    squares = norms[probes, None] + norms - 2 * points[probes] @ points.T
    squares[classes[probes, None] == classes] = np.inf
    nearest = squares.min(axis=1)
    return float(np.sqrt(max(np.median(nearest), 0.0))) if np.isfinite(nearest).all() else 0.0


def _group_near_rows(
    points: Matrix, classes: Indices, rows: Indices, radius: float, max_rounds: int
) -> Indices:
    """Leader clustering: in each class, the first free row takes those within `radius` of it."""
    groups = np.arange(len(points))
    for _ in range(max_rounds):
        if not len(rows):
            break
        _, first, inverse = np.unique(classes[rows], return_index=True, return_inverse=True)
        leaders = rows[first][inverse]
        is_near = np.linalg.norm(points[rows] - points[leaders], axis=1) <= radius
        groups[rows[is_near]] = leaders[is_near]
        rows = rows[~is_near]
    return groups
