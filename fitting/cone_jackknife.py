"""The covariance of a fitted axis in three dimensions, relative to that of the classical model.

The axis tilts by the regression of the residuals on the coordinates along the flat. The jackknife
repeats that regression without each block, by subtracting the block's sums from the totals.
Coordinates here are whitened scores, with the cone's axis first.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Matrix, Vector
from .flat_result import FlatFit
from .spatial_blocks import (
    GRID_CELLS,
    MAX_UNBINNED_ROWS,
    MIN_BLOCKS,
    Indices,
    SpatialBlocks,
    compute_grid_indices,
    select_blocks,
    sum_by_label,
)

_CHUNK_ROWS = 32_768  # the products of a chunk stay in the processor's cache
_PAIRS = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])  # the index of each product among six
_FIRST, _SECOND = np.triu_indices(3)
_MIN_DETERMINANT = 1e-9  # of a whitened covariance; below it, one block alone orients the flat


@dataclass(frozen=True, eq=False)
class PrincipalFrame:
    """The (3, 3) components of a fit and their (3,) SDs, starting from the cone's axis."""

    fit: FlatFit
    axes: Matrix
    spreads: Vector

    @classmethod
    def from_fit(cls, fit: FlatFit) -> "PrincipalFrame":
        """Return the frame of a line or a plane through at least three points."""
        components, spreads = fit.pca.components, np.maximum(fit.pca.spreads, fit.pca.rounding)
        if fit.normal is None:
            return cls(fit, components, spreads)
        return cls(fit, np.vstack([fit.normal, components[1::-1]]), spreads[::-1])

    @property
    def variance_ratios(self) -> Vector:
        """The (2,) variances across the axis, over that along it."""
        return (self.spreads[1:] / self.spreads[0]) ** 2

    def compute_scale_terms(self) -> Matrix:
        """Return the (2, 3, 3) matrices B by which estimated SDs tilt a standardised fit.

        To first order, they add tr(Bₖ E) to the regression coefficient toward component k, where
        E is the error of the whitened covariance.
        """
        ratios = self.spreads[1:] / self.spreads[0]
        root = self.spreads[:, None] * self.axes
        weights = (ratios if self.fit.dim == 1 else 1 / ratios)[:, None] * self.axes[1:]
        return -np.einsum("kj,aj,bj->kab", weights * self.axes[0], root, root)

    def compute_normal_covariance(self) -> Matrix:
        """Return the (2, 2) relative covariance for independent normal rows."""
        if not self.fit.pca.standardised:
            return np.eye(2)
        terms = self.compute_scale_terms()
        terms[[0, 0, 1, 1], [0, 1, 0, 2], [1, 0, 2, 0]] += 0.5
        return np.asarray(2 * np.einsum("kij,lij->kl", terms, terms))

    def compute_jackknife(self) -> tuple[Matrix | None, SpatialBlocks]:
        """Return the (2, 2) relative covariance, and the blocks of rows or of grid cells.

        The covariance is None if the orientation depends on a single block.
        """
        moments = self._accumulate_moments()
        along, across = ([0], [1, 2]) if self.fit.dim == 1 else ([2, 1], [0])
        lengths = self.spreads[along, None] / self.spreads.max()
        blocks = select_blocks(moments[0], moments[1:4][along] * lengths, moments[1:4][across])
        if blocks.count < MIN_BLOCKS - 1:
            return None, blocks
        sums = sum_by_label(blocks.labels, moments, blocks.count)
        remaining = (sums.sum(axis=1, keepdims=True) - sums).T
        means = remaining[:, 1:4] / remaining[:, :1]
        covariances = remaining[:, 4 + _PAIRS] / remaining[:, :1, None]
        covariances -= means[:, :, None] * means[:, None, :]
        predictors = covariances[:, :1, :1] if self.fit.dim == 1 else covariances[:, 1:, 1:]
        if np.linalg.det(predictors).min() < _MIN_DETERMINANT:
            return None, blocks
        if self.fit.dim == 1:
            slopes = covariances[:, 0, 1:] / predictors[:, 0]
        else:
            slopes = np.linalg.solve(predictors, covariances[:, 1:, :1])[..., 0]
        if self.fit.pca.standardised:
            slopes += np.einsum("kab,gab->gk", self.compute_scale_terms(), covariances)
        return (self.fit.n - 3) * blocks.compute_covariance(slopes), blocks

    def label_rows(self, blocks: SpatialBlocks) -> Indices:
        """Return the (n,) block of each row, for `blocks` from `compute_jackknife`."""
        if self.fit.n <= MAX_UNBINNED_ROWS:
            return blocks.labels
        return blocks.labels[self._locate_cells(self._whiten_points(self.fit.points))]

    def _whiten_points(self, points: Matrix) -> Matrix:
        whitening = self.axes / self.fit.pca.scale / self.spreads[:, None]
        return whitening @ np.subtract(points.T, self.fit.mean[:, None], order="C")

    def _locate_cells(self, whitened: Matrix) -> Indices:
        return compute_grid_indices(whitened[:1] if self.fit.dim == 1 else whitened[1:])

    def _accumulate_moments(self) -> Matrix:
        """Return the (10, m) count, sums and sums of products of each row or grid cell."""
        points = self.fit.points
        if len(points) <= MAX_UNBINNED_ROWS:
            whitened = self._whiten_points(points)
            return np.vstack([np.ones(len(points)), whitened, whitened[_FIRST] * whitened[_SECOND]])
        moments = np.zeros((10, GRID_CELLS))
        for start in range(0, len(points), _CHUNK_ROWS):
            whitened = self._whiten_points(points[start : start + _CHUNK_ROWS])
            cells = self._locate_cells(whitened)
            products = [whitened[a] * whitened[b] for a, b in zip(_FIRST, _SECOND, strict=True)]
            for total, values in zip(moments, [None, *whitened, *products], strict=True):
                total += np.bincount(cells, values, len(total))
        return moments
