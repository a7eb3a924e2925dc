"""Blocks of neighbouring points, large enough that their residuals are nearly independent.

The points are split by position into 3, 6, 12, … 192 cells of equal count. The correlation
between the mean residuals of adjacent cells, at each size, decides whether a jackknife may use
the smallest cells or only six. Row order plays no part.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .arrays import Matrix, Vector
from .neighbour_correlation import NeighbourTest, compare_neighbours

Indices = NDArray[np.intp]

MAX_BLOCKS = 192
MIN_BLOCKS = 6
MIN_ROWS = 12  # fewer rows can neither be tested for dependence nor jackknifed reliably
MIN_STRETCHES = 5.0  # with fewer independent stretches than this, no interval is given
MAX_UNBINNED_ROWS = 4_096  # more rows are first summed over the cells of a grid

GRID_CELLS = 4_096
INSUFFICIENT_REASON = (
    "Neighbouring points are not independent, as on a curved surface or a short trace, and the "
    "data hold too few independent stretches, so the intervals are undetermined."
)

_GRID_HALF_WIDTH = 2.5  # in SDs; points beyond it join the outermost cells
_REFERENCE_CELLS = 24  # the size at which correlation between blocks is estimated
_Z_LIMIT = 2.7  # for the correlation at any cell size
_FINEST_Z_LIMIT = 2.1
_SMALL_SAMPLE_Z_LIMIT = 1.65  # for at most 48 cells, where the test has little power
_MAX_VARIANCE_RATIO = 1.6
_ELONGATION = 5  # of cells, along a direction of stronger correlation such as a scan line
_INFLATION_EXPONENT = 1.5  # calibrated by benchmarks/coverage/cones.py


@dataclass(frozen=True, eq=False)
class SpatialBlocks:
    """A partition for a jackknife.

    Attributes
    ----------
    labels : ndarray of shape (m,)
        The block of each row, or of each grid cell, from 0.
    is_correlated : bool
        Whether neighbouring residuals are significantly correlated.
    inflation : float
        The factor on the jackknife variance for the correlation that remains between blocks.
    stretch_count : float or None
        The estimated number of independent stretches, if adjacent cells are correlated.
    """

    labels: Indices
    is_correlated: bool = False
    inflation: float = 1.0
    stretch_count: float | None = None

    @cached_property
    def count(self) -> int:
        """The number of blocks."""
        return int(self.labels.max()) + 1

    @property
    def is_sufficient(self) -> bool:
        """Whether the data hold enough independent stretches for an interval."""
        return self.stretch_count is None or self.stretch_count >= MIN_STRETCHES

    def describe_method(self, row_count: int) -> str:
        """Return the name of the interval method, for a fit to `row_count` rows."""
        if self.count == row_count:
            return "jackknife"
        return f"jackknife over {self.count} blocks in space"

    def compute_covariance(self, estimates: Matrix) -> Matrix:
        """Return the (k, k) jackknife covariance from (count, k) leave-one-block-out estimates."""
        deviations = estimates - estimates.mean(axis=0)
        return self.inflation * (1 - 1 / self.count) * deviations.T @ deviations


def compute_grid_indices(whitened: Matrix) -> Indices:
    """Return the (n,) grid cells of (d, n) coordinates with unit variance, for d of 1 or 2."""
    side = round(GRID_CELLS ** (1 / len(whitened)))
    scaled = whitened * (side / (2 * _GRID_HALF_WIDTH))
    scaled += side / 2
    indices = scaled.clip(0, side - 1, out=scaled).astype(np.intp)
    return indices[0] if len(indices) == 1 else indices[0] * side + indices[1]


def sum_by_label(labels: Indices, values: Matrix, count: int = GRID_CELLS) -> Matrix:
    """Return the (k, count) sums of (k, n) `values` over the columns with each label."""
    return np.array([np.bincount(labels, row, count) for row in values])


def select_row_blocks(positions: Matrix, residuals: Matrix) -> SpatialBlocks:
    """Return blocks of rows, from (d, n) centred `positions` and (q, n) `residuals`."""
    n = positions.shape[1]
    if n <= MAX_UNBINNED_ROWS:
        return select_blocks(np.ones(n), positions, residuals)
    cells = compute_grid_indices(positions / positions.std(axis=1, keepdims=True))
    counts = np.bincount(cells, minlength=GRID_CELLS).astype(float)
    blocks = select_blocks(counts, sum_by_label(cells, positions), sum_by_label(cells, residuals))
    return replace(blocks, labels=blocks.labels[cells])


def select_blocks(counts: Vector, positions: Matrix, residuals: Matrix) -> SpatialBlocks:
    """Choose the blocks for m rows, or for m grid cells.

    Parameters
    ----------
    counts : ndarray of shape (m,)
        The number of points in each. An empty one gets the label 0.
    positions : ndarray of shape (d, m)
        The sums of the points' coordinates along the flat, in one unit.
    residuals : ndarray of shape (q, m)
        The sums of their residuals, which have unit variance on all q axes.
    """
    is_occupied = counts > 0
    sums = np.vstack([counts, positions, residuals])[:, is_occupied]
    dim = len(positions)
    levels = _split_cells(sums[0], sums[1 : dim + 1] / sums[0])
    finest, labels = max(levels), np.zeros(len(counts), np.intp)
    tests = _test_levels(sums, levels, dim)
    limit = _FINEST_Z_LIMIT if finest > 48 else _SMALL_SAMPLE_Z_LIMIT
    if tests[finest].z <= limit and all(test.z <= _Z_LIMIT for test in tests.values()):
        labels[is_occupied] = levels[finest]
        # Correlation over less than a cell only shows in the variance of the cells.
        return SpatialBlocks(labels, tests[finest].variance > _MAX_VARIANCE_RATIO)
    if (axes := tests[finest].find_anisotropy()) is not None:
        sums[1:3] = axes / [[_ELONGATION], [1]] @ sums[1:3]
        levels = _split_cells(sums[0], sums[1:3] / sums[0])
        tests = _test_levels(sums, levels, dim)
    labels[is_occupied] = levels[MIN_BLOCKS]
    correlation = min(max(tests[min(tests)].correlation, 0.0), 0.99)
    stretch_count = _REFERENCE_CELLS * (1 - correlation) / (1 + correlation)
    return SpatialBlocks(labels, True, (1 - correlation) ** -_INFLATION_EXPONENT, stretch_count)


def _test_levels(sums: Matrix, levels: dict[int, Indices], dim: int) -> dict[int, NeighbourTest]:
    return {
        size: compare_neighbours(sum_by_label(labels, sums, labels.max() + 1), dim)
        for size, labels in levels.items()
        if size >= min(_REFERENCE_CELLS, max(levels))
    }


def _split_cells(counts: Vector, positions: Matrix) -> dict[int, Indices]:
    """Return the (m,) labels of nested partitions into at most 6, 12, … cells, by that size.

    Each cell is cut across its longer axis, at the median.
    """
    m = len(counts)
    labels, size, levels = np.zeros(m, np.intp), 1, {}
    moments = np.vstack([counts, counts * positions, counts * positions**2])
    dim, columns = len(positions), np.arange(m)
    ranks = positions.argsort(axis=1).argsort(axis=1)
    while size < MIN_BLOCKS or (size < MAX_BLOCKS and labels.max() + 1 < m):
        sums = sum_by_label(labels, moments, labels.max() + 1)
        axes = (sums[dim + 1 :] - sums[1 : dim + 1] ** 2 / sums[0]).argmax(axis=0)
        order = np.argsort(labels * m + ranks[axes[labels], columns])
        parents, part_count = labels[order], 3 if size == 1 else 2
        midpoints = counts[order].cumsum() - counts[order] / 2
        fractions = (midpoints - (sums[0].cumsum() - sums[0])[parents]) / sums[0, parents]
        children = parents * part_count + (fractions * part_count).astype(np.intp)
        labels = np.empty(m, np.intp)
        labels[order] = np.append(0, (children[1:] != children[:-1]).cumsum())
        size *= part_count
        levels[size] = labels
    return levels
